import { Check, Minus, Triangle, X } from "lucide-react";
import type { PutOff as Call } from "../../api/types";
import { Card } from "../../ui/Card";
import { escapeInvisible } from "../../ui/format";
import { type Look, Mark } from "../../ui/status";

function outcomeOf({ decision }: Call, open: boolean): Look {
  if (decision === "deny") return { word: "Denied", tone: "dim", icon: X };
  if (decision) return { word: "Allowed later", tone: "dim", icon: Check };
  if (open) return { word: "Waits for you", tone: "need", icon: Triangle };
  return { word: "Never answered", tone: "dim", icon: Minus };
}

/** The calls that needed approval while the goal went on without them. */
export function PutOff({ calls, open }: { calls: Call[]; open: string[] }) {
  return (
    <Card title="Put off" aside={<small>the work went on without these</small>}>
      {calls.map((call) => (
        <div key={call.question} className="entry">
          <div className="row">
            <div className="grow">
              <code className="verbatim">{escapeInvisible(call.subject)}</code>
              <small>{call.reason}</small>
            </div>
            <Mark look={outcomeOf(call, open.includes(call.question))} />
          </div>
        </div>
      ))}
    </Card>
  );
}
