import type { PutOff as Call } from "../../api/types";
import { Card } from "../../ui/Card";
import { escapeInvisible } from "../../ui/format";

function outcomeOf({ decision }: Call, open: boolean): string {
  if (decision) return decision === "deny" ? "You denied it." : "You allowed it later.";
  return open ? "Waiting for your answer." : "Never answered, so it did not run.";
}

/** The calls that needed approval while the goal went on without them. */
export function PutOff({ calls, open }: { calls: Call[]; open: string[] }) {
  return (
    <Card title="Put off" aside={<small>the work went on without these</small>}>
      {calls.map((call) => (
        <div key={call.question}>
          <code>{escapeInvisible(call.subject)}</code>
          <p className="dim">
            {call.reason} {outcomeOf(call, open.includes(call.question))}
          </p>
        </div>
      ))}
    </Card>
  );
}
