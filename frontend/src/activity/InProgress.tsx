import { unsettled } from "../api/drafts";
import { useDrafts, useLiveOutput } from "../api/feed";
import type { Activity, Session } from "../api/types";
import { Output } from "../ui/Output";
import { Reply } from "./Line";
import { withToolLabel } from "./tools";

/** Only this part is drawn again as tokens and output arrive. */
export function InProgress({ session: { session_id, doing }, latest }: { session: Session; latest: Activity }) {
  const drafts = unsettled(useDrafts(session_id), latest.last, latest.items);
  const output = useLiveOutput(session_id).trimEnd();
  return (
    <>
      {drafts.map(({ number, text, reasoning }) => (
        <Reply key={number} name={`draft ${number}`} text={text} reasoning={reasoning} growing />
      ))}
      {doing && (
        <p className="row activity-doing">
          <span className="clip">
            {doing.verb} {doing.subject && <code>{withToolLabel(doing.subject)}</code>}
          </span>
        </p>
      )}
      {doing && output && (
        <div className="live-output">
          <Output>
            <span>{output}</span>
          </Output>
        </div>
      )}
    </>
  );
}
