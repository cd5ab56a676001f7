import { api } from "../../api/client";
import { showSession, useSessionAction } from "../../api/queries";
import type { Control, Session, Work } from "../../api/types";
import { Button } from "../../ui/Button";
import { Notice } from "../../ui/Notice";
import { StatusPill } from "../../ui/status";
import { subjectLabel } from "../activity/tools";
import { SessionOrigin } from "../checkpoints/SessionOrigin";
import { isDisputed, resumeGoal, resumeLabel } from "../goal/controls";
import { GoalActions } from "./GoalActions";
import { Meters } from "./Meters";
import { OutsideNote } from "./OutsideNote";
import "./GoalBar.css";

interface ControlButton {
  label: string;
  starts?: boolean;
  run: (session: Session, work: Work) => Promise<Session>;
}

/** Accepting and verifying are offered beside what they concern. */
const buttons: Partial<Record<Control, ControlButton>> = {
  pause: { label: "Pause", run: (session) => api.pauseGoal(session.session_id) },
  stop: { label: "Stop", run: (session) => api.stopSession(session.session_id) },
  resume: { label: "Resume", starts: true, run: resumeGoal },
  continue: { label: "Continue", starts: true, run: (session, work) => api.continueSession(session.session_id, work) },
};

export function GoalBar({ session, work }: { session: Session; work: Work }) {
  const { doing } = session;
  const press = useSessionAction(session.session_id, (button: ControlButton) =>
    button.run(session, work).then(showSession),
  );
  // Resuming a dispute sends the tests back, which the user should do with the diff in sight.
  const offered = session.controls
    .filter((control) => control !== "resume" || !(isDisputed(session) || session.proof.exam?.challenges))
    .flatMap((control) => buttons[control] ?? []);
  return (
    <>
      <div className="row goal-title">
        <h1 className="clip" title={session.title}>
          {session.title}
        </h1>
        <StatusPill status={session.status} reason={session.goal?.reason?.code} />
        {session.archived && <span className="pill dim">Archived</span>}
        {session.scripted && <span className="pill dim">Scripted model</span>}
        <span className="goal-doing clip dim" title={doing?.subject}>
          {doing?.verb}
          {doing?.subject && <code> {subjectLabel(doing.subject)}</code>}
        </span>
        <GoalActions session={session} work={work}>
          {offered.map((button, place) => (
            <Button
              // biome-ignore lint/suspicious/noArrayIndexKey: Resume then keeps the focus that Pause had
              key={place}
              variant={button.starts ? "main" : "plain"}
              busy={press.isPending}
              onClick={() => press.mutate(button)}
            >
              {button === buttons.resume ? resumeLabel(session) : button.label}
            </Button>
          ))}
        </GoalActions>
      </div>
      {press.error && (
        <Notice tone="bad" actions={<Button onClick={press.reset}>Dismiss</Button>}>
          {press.error.message}
        </Notice>
      )}
      <Meters session={session} />
      {session.outside && <OutsideNote sandboxed={session.sandboxed} />}
      <SessionOrigin session={session} work={work} />
    </>
  );
}
