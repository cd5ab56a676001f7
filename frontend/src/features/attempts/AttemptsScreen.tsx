import { useMutation, useQuery } from "@tanstack/react-query";
import { CircleAlert } from "lucide-react";
import { useState } from "react";
import { attemptsQuery } from "../../api/backlogs";
import { refresh } from "../../api/cache";
import { api } from "../../api/client";
import type { AttemptRow, AttemptSet } from "../../api/types";
import { Button } from "../../ui/Button";
import { Card } from "../../ui/Card";
import { Confirm } from "../../ui/Confirm";
import { EmptyState, Loading } from "../../ui/EmptyState";
import { dollars } from "../../ui/format";
import { ErrorNotice, Notice } from "../../ui/Notice";
import { Page } from "../../ui/Page";
import { openSession } from "../../ui/route";
import { Mark, statuses, verdicts } from "../../ui/status";
import { AgentsWords } from "../overview/AgentsWords";
import { Warnings } from "../overview/Warnings";
import { ReviewDialog } from "../shipping/ReviewDialog";
import { Size } from "../shipping/Shipment";
import "./attempts.css";

const isAtWork = ({ status }: AttemptRow) => ["running", "waiting", "needs_you"].includes(status);

export function AttemptsScreen({ id }: { id: string }) {
  const query = attemptsQuery(id);
  const { data: set, error } = useQuery(query);
  const show = () => refresh(query.queryKey);
  const compare = useMutation({
    mutationFn: () => api.compareAttempts(id, { permissions: set?.permissions }),
    onSettled: show,
  });
  const [open, setOpen] = useState<{ dialog: "diff" | "take"; attempt: AttemptRow }>();
  const close = () => setOpen(undefined);
  if (!set && !error) return <Loading />;
  if (!set) {
    return (
      <EmptyState icon={CircleAlert} title="These attempts cannot be shown">
        <p role="alert">{error?.message}</p>
      </EmptyState>
    );
  }
  const compareButton = !set.attempts.some(isAtWork) && (
    <Button busy={compare.isPending} onClick={() => compare.mutate()}>
      {set.compared ? "Compare again" : "Compare"}
    </Button>
  );
  return (
    <Page title={set.title} aside={compareButton}>
      <ErrorNotice error={compare.error ?? error} />
      <Warnings warnings={set.warnings} />
      {compare.isPending ? (
        <Notice tone="run">Running each attempt’s new tests on the others’ code. This can take minutes.</Notice>
      ) : (
        <Recommendation set={set} />
      )}
      <div className="attempts">
        {set.attempts.map((attempt) => (
          <Attempt key={attempt.number} attempt={attempt} onOpen={(dialog) => setOpen({ dialog, attempt })} />
        ))}
      </div>
      {open?.dialog === "diff" && (
        <ReviewDialog id={open.attempt.session_id} title={`Attempt ${open.attempt.number}`} onClose={close} />
      )}
      {open?.dialog === "take" && (
        <Confirm
          title={`Take attempt ${open.attempt.number}?`}
          action="Take it"
          run={() => api.takeAttempt(open.attempt.session_id).then(show)}
          onClose={close}
        >
          The others stop. Each loses its worktree and is archived, unless that holds commits or files that nothing else
          has. They can still be forked, applied and shipped.
        </Confirm>
      )}
    </Page>
  );
}

function Recommendation({ set: { attempts, compared } }: { set: AttemptSet }) {
  const best = attempts.find(({ recommended }) => recommended);
  if (attempts.some(isAtWork)) return <Notice tone="run">They are compared once all have ended.</Notice>;
  if (!compared) return <Notice tone="dim">They have not been compared yet.</Notice>;
  if (!best) return <Notice tone="need">None is proven, so none is recommended.</Notice>;
  const rivals = attempts.filter((other) => other !== best && other.verdict === "proven");
  let why = "Of the proven ones, it passes the most of all their new tests.";
  if (rivals.length === 0) why = "It is the only one that is proven.";
  else if (rivals.some(({ passes }) => passes === best.passes)) {
    why = "No proven one passes more of their new tests, or as many with a smaller diff.";
  }
  return (
    <Notice tone="ok" title={`Attempt ${best.number} is recommended.`}>
      {why}
    </Notice>
  );
}

function Attempt({ attempt, onOpen }: { attempt: AttemptRow; onOpen: (dialog: "diff" | "take") => void }) {
  const { number, status, verdict, detail, passes, tests, cost, summary, taken, changed } = attempt;
  const marks = (
    <>
      {attempt.recommended && <span className="pill ok">Recommended</span>}
      {taken && <span className="pill dim">Taken</span>}
      {attempt.kept && <span className="pill dim">Worktree kept</span>}
    </>
  );
  const facts = {
    Model: attempt.model,
    "Tests fixed": attempt.fixed,
    "All new tests": tests > 0 && status === "complete" ? `passes ${passes} of ${tests}` : "–",
    Size: <Size {...attempt} />,
    Cost: cost === undefined ? "no price" : dollars(cost),
  };
  return (
    <Card title={`Attempt ${number}`} aside={marks}>
      <p>
        <b>
          <Mark look={status === "complete" && verdict ? verdicts[verdict] : statuses[status]} />
        </b>{" "}
        {verdict !== "proven" && <span className="dim">{detail}</span>}
      </p>
      <dl>
        {Object.entries(facts).map(([label, value]) => (
          <div key={label} className="row">
            <dt className="dim">{label}</dt>
            <dd className="grow">{value}</dd>
          </div>
        ))}
      </dl>
      <div className="grow">{summary && <AgentsWords text={summary} />}</div>
      <div className="row wrap">
        {changed > 0 && <Button onClick={() => onOpen("diff")}>Diff</Button>}
        <Button variant={taken ? "main" : "plain"} onClick={() => openSession(attempt)}>
          Open
        </Button>
        {!taken && <Button onClick={() => onOpen("take")}>Take</Button>}
      </div>
    </Card>
  );
}
