import { useQuery } from "@tanstack/react-query";
import { Check, CircleAlert, TriangleAlert } from "lucide-react";
import { api } from "../../api/client";
import type { Diagnosis, Finding } from "../../api/types";
import { Button } from "../../ui/Button";
import { Card } from "../../ui/Card";
import { plural } from "../../ui/format";
import { ErrorNotice, Notice } from "../../ui/Notice";
import { type Look, Mark } from "../../ui/status";
import { TextWithCode } from "../../ui/TextWithCode";

const looks: Record<Finding["status"], Look> = {
  problem: { word: "Problem", tone: "bad", icon: CircleAlert },
  warning: { word: "Warning", tone: "need", icon: TriangleAlert },
  ok: { word: "Fine", tone: "ok", icon: Check },
};

const areas: Record<Finding["area"], string> = {
  configuration: "Settings file",
  keys: "Keys",
  providers: "Providers",
  models: "Models",
  agents: "Outside agents",
  sandbox: "Sandbox",
  git: "Git",
  storage: "Storage",
  setup: "Not used",
};

export function DiagnosticsSection() {
  // A run calls every provider and key command, so only opening the section or pressing the button starts one.
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ["diagnosis"],
    queryFn: api.runDoctor,
    staleTime: "static",
    gcTime: 0,
  });
  const again = (
    <Button busy={isFetching} onClick={() => refetch()}>
      Check again
    </Button>
  );
  return (
    <Card title="Diagnostics" aside={again}>
      <small>
        Checks the settings, keys, providers, sandbox, Git and storage. No model is asked, so it costs nothing.
      </small>
      {isFetching && <Notice tone="run">Checking…</Notice>}
      {!isFetching && (error ? <ErrorNotice error={error} /> : data && <Findings diagnosis={data} />)}
    </Card>
  );
}

function Findings({ diagnosis: { ok, findings, log } }: { diagnosis: Diagnosis }) {
  const having = (wanted: Finding["status"]) => findings.filter(({ status }) => status === wanted);
  const [problems, warnings] = [having("problem"), having("warning")];
  return (
    <>
      <Notice
        tone={!ok ? "bad" : warnings.length > 0 ? "need" : "ok"}
        title={ok ? "Belay is ready to work." : `${plural(problems.length, "problem")} to put right.`}
      >
        {warnings.length > 0 && `${plural(warnings.length, "warning")}.`}
      </Notice>
      <ul>
        {[...problems, ...warnings, ...having("ok")].map(({ area, status, message, fix }) => (
          <li key={area + message} className="finding">
            <Mark look={looks[status]} />
            <b>{areas[area]}</b>
            <div className="verbatim">
              <TextWithCode text={message} />
              {fix && (
                <p className="dim">
                  <TextWithCode text={fix} />
                </p>
              )}
            </div>
          </li>
        ))}
      </ul>
      <small>
        To report a fault, attach <code>{log}</code>. It holds no conversation or secret.
      </small>
    </>
  );
}
