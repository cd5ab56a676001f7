import { api } from "../api/client";
import { useSessionAction } from "../api/queries";
import type { Control, Session, Work } from "../api/types";
import { Whereabouts } from "../checkpoints/Whereabouts";
import { Button } from "../ui/Button";
import { Notice } from "../ui/Notice";
import { StatusPill } from "../ui/status";
import { GoalActions } from "./GoalActions";
import { Meters } from "./Meters";
import "./GoalBar.css";

interface ControlButton {
  label: string;
  starts?: boolean;
  run: (session: Session, work: Work) => Promise<Session>;
}

const controls: Record<Control, ControlButton> = {
  pause: { label: "Pause", run: (session) => api.pauseGoal(session.session_id) },
  stop: { label: "Stop", run: (session) => api.stopSession(session.session_id) },
  resume: {
    label: "Resume",
    starts: true,
    run: (session, work) => api.resumeGoal(session.session_id, { ...work, revision: session.goal?.revision }),
  },
  continue: { label: "Continue", starts: true, run: (session, work) => api.continueSession(session.session_id, work) },
  accept: {
    label: "Accept as done",
    run: (session) => api.acceptGoal(session.session_id, { revision: session.goal?.revision }),
  },
  verify: {
    label: "Run checks",
    run: (session, { permissions }) => api.verifyGoal(session.session_id, { permissions }),
  },
};

export function GoalBar({ session, work }: { session: Session; work: Work }) {
  const { doing } = session;
  const press = useSessionAction(session.session_id, (control: Control) => controls[control].run(session, work));
  return (
    <>
      <div className="row">
        <h1 className="clip" title={session.title}>
          {session.title}
        </h1>
        <StatusPill status={session.status} />
        {session.scripted && <span className="pill dim">Scripted model</span>}
        <span className="goal-doing clip dim" title={doing?.subject}>
          {doing?.verb}
          {doing?.subject && <code> {doing.subject}</code>}
        </span>
        <GoalActions session={session} work={work}>
          {session.controls.map((control) => (
            <Button
              key={control}
              variant={controls[control].starts ? "main" : "plain"}
              busy={press.isPending}
              onClick={() => press.mutate(control)}
            >
              {controls[control].label}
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
      <Whereabouts session={session} />
    </>
  );
}
