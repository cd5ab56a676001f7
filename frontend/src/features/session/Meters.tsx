import type { Session } from "../../api/types";
import { compact, dollars, duration, plural } from "../../ui/format";
import { gaugesOf } from "../goal/gauges";
import { modes } from "../permissions/modes";

function modeWords({ permissions, sandboxed }: Session): string {
  const { label } = modes[permissions];
  if (sandboxed) return `${label}, sandboxed`;
  return permissions === "auto" ? `${label}, no sandbox` : label;
}

export function Meters({ session }: { session: Session }) {
  const { goal, usage, workspace, check_results: checks } = session;
  const passing = checks.filter(({ latest }) => latest?.outcome === "passed").length;
  return (
    <div className="meters">
      {goal && (
        <>
          <span>
            Checks <b>{checks.length > 0 ? `${passing} of ${checks.length}` : "none"}</b>
            {session.proof.stale && !(session.running && session.goal?.phase === "active") && ", stale"}
          </span>
          {gaugesOf(goal.budget)
            .filter(({ brief }) => brief && !session.proof.base)
            .map(({ brief, used, limit }) => (
              <span key={brief}>
                {brief} <b>{used}</b>
                {limit && ` of ${limit}`}
              </span>
            ))}
        </>
      )}
      {!goal && (
        <span>
          Worked <b>{duration(session.worked_seconds)}</b>
        </span>
      )}
      {!goal && usage.input + usage.output > 0 && (
        <span>
          Cost <b>{session.cost === undefined ? "unknown" : dollars(session.cost)}</b>
        </span>
      )}
      {session.context_tokens > 0 && !session.proof.base && (
        <span>
          Context <b>{compact(session.context_tokens)}</b>
          {session.context_window > 0 ? ` of ${compact(session.context_window)}` : " tokens"}
        </span>
      )}
      {usage.cached > 0 && (
        <span>
          Cache hits <b>{Math.round((100 * usage.cached) / usage.input)}%</b>
        </span>
      )}
      {session.answering && session.answering !== session.model && (
        <span className="clip" title={`${session.answering} is answering for ${session.model}`}>
          Answering <b>{session.answering}</b>
        </span>
      )}
      {session.jobs > 0 && <span>{plural(session.jobs, "background command")}</span>}
      <span className="meters-place" title={workspace.path}>
        <span className="clip">{[workspace.name, workspace.branch].filter(Boolean).join(" · ")}</span>
        <span> · {modeWords(session)}</span>
      </span>
    </div>
  );
}
