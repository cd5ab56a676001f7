import { useQuery } from "@tanstack/react-query";
import { extensionsQuery } from "../../api/extensions";
import { Button } from "../../ui/Button";
import { Card } from "../../ui/Card";
import { Disclosure } from "../../ui/Disclosure";
import { ErrorNotice } from "../../ui/Notice";
import { agentNames, useChoosePersonal } from "./PersonalOffer";
import "./extensions.css";

/** More would push the rest of the tab off the screen. */
const shownAtOnce = 5;

/** The user's instructions for other agents, and all else that was found and has no effect. */
export function SetupCard({ project }: { project: string }) {
  const { data: found } = useQuery({ ...extensionsQuery(project), refetchOnMount: "always" });
  const choose = useChoosePersonal();
  if (!found || found.personal.length + found.unused.length === 0) return null;
  const unused = found.unused.filter(({ file }) => !found.personal.some(({ files }) => files.includes(file)));
  const list = (
    <ul className="extensions">
      {unused.map(({ file, reason }) => (
        <li key={file + reason} className="entry extension">
          <code className="verbatim">{file}</code>
          <small>{reason}</small>
        </li>
      ))}
    </ul>
  );
  return (
    <Card title="Your setup">
      {found.personal.map(({ agent, files, state }) => {
        const used = state === "used";
        const action = used ? "Stop using" : "Use";
        return (
          <div key={agent} className="row">
            <div className="grow">
              <p>
                Your instructions for {agentNames[agent]} are{" "}
                {used ? "sent in new sessions." : "not used, since they would go to another provider."}
              </p>
              <code className="verbatim dim">{files.join("\n")}</code>
            </div>
            <Button
              aria-label={`${action} the instructions for ${agentNames[agent]}`}
              onClick={() => choose.mutate({ agents: [agent], use: !used })}
            >
              {action}
            </Button>
          </div>
        );
      })}
      <ErrorNotice error={choose.error} />
      {unused.length > shownAtOnce && <Disclosure summary={`Found and not used: ${unused.length}`}>{list}</Disclosure>}
      {unused.length > 0 && unused.length <= shownAtOnce && (
        <>
          <h3>Found and not used</h3>
          {list}
        </>
      )}
    </Card>
  );
}
