import { withoutCommands } from "../../api/error";
import type { Session, Work } from "../../api/types";
import { Button } from "../../ui/Button";
import { Notice } from "../../ui/Notice";
import { ReasonText } from "../../ui/ReasonText";
import { openSettings } from "../../ui/route";
import { disputeTitle, isDisputed } from "../goal/controls";
import { HandOver } from "./HandOver";
import { OldFailures } from "./OldFailures";
import { ReasonNotice } from "./ReasonNotice";
import { Retrying, Waiting } from "./Waiting";

interface Props {
  session: Session;
  work: Work;
  /** Absent while the Overview is open. */
  onOverview?: () => void;
}

/** Says why work is not going on, and what would get it going. */
export function StatusNotice({ session, work, onOverview }: Props) {
  const { status, goal, retry, wait, failure, controls } = session;
  const reason = goal?.reason && <ReasonText reason={goal.reason} />;
  const button = controls.includes("resume") ? "Resume" : "Continue";
  const toSettings = (goal?.reason?.code === "provider" || failure?.code === "provider") && (
    <Button onClick={() => openSettings("models")}>Open model settings</Button>
  );

  if (session.worktree?.removed) return null;
  if (wait && status === "waiting") return <Waiting key={wait.until} wait={wait} />;
  if (retry) return <Retrying key={retry.until} retry={retry} />;
  if (failure && !session.running) {
    const canRetry = controls.includes("resume") || controls.includes("continue");
    return (
      <ReasonNotice
        tone="bad"
        title="The work stopped on an error."
        reason={withoutCommands(failure.message)}
        actions={toSettings}
      >
        {canRetry ? `Once that is put right, press ${button}.` : "Once that is put right, send a message."}
      </ReasonNotice>
    );
  }
  switch (status) {
    case "interrupted":
      return (
        <ReasonNotice tone="need" title="Interrupted." reason="Belay stopped in the middle of this work.">
          Every finished step is saved. {button} goes on from there, and runs nothing twice.
        </ReasonNotice>
      );
    case "blocked":
      if (isDisputed(session)) return onOverview && <Disputed session={session} onReview={onOverview} />;
      if (session.proof.failed_before.length > 0) return <OldFailures session={session} work={work} />;
      if (session.proof.base) {
        return (
          <ReasonNotice tone="bad" title="Not proven." reason={reason}>
            Put that right and press Run now, or press Resume to give the work to an agent.
          </ReasonNotice>
        );
      }
      return (
        <ReasonNotice tone="bad" title="Blocked." reason={reason}>
          {session.questions.some(({ continues }) => continues)
            ? "Answer what it asks below, and the work goes on."
            : "Remove the obstacle, edit the goal or send the agent what it needs, then press Resume."}
        </ReasonNotice>
      );
    case "paused":
      if (!goal && session.model) {
        return (
          <Notice tone="dim" title="Stopped.">
            What you queued has not been sent. {button} gives it to the agent.
          </Notice>
        );
      }
      if (!goal) {
        return (
          <Notice tone="dim" title="Ready to begin.">
            Nothing has run yet. {button} gives the agent what is queued.
          </Notice>
        );
      }
      if (goal?.reason?.code === "budget" || goal?.reason?.code === "stuck") {
        const triedAndFailed = session.proof.failed_before.length > 0 && session.proof.to_snapshot;
        if (triedAndFailed) return <OldFailures session={session} work={work} />;
        return <HandOver session={session} work={work} reason={goal.reason} />;
      }
      if (goal?.reason?.code === "hook") {
        const toHooks = <Button onClick={() => openSettings("hooks", session.project)}>Show the hooks</Button>;
        return (
          <ReasonNotice tone="need" title="Stopped by a hook." reason={reason} actions={toHooks}>
            Put right what it objects to, or change the hook, then press Resume.
          </ReasonNotice>
        );
      }
      return (
        <ReasonNotice tone="dim" title="Paused." reason={reason} actions={toSettings}>
          Resume goes on with the goal. A message gets an answer, and leaves it paused.
        </ReasonNotice>
      );
    default:
      return null;
  }
}

function Disputed({ session, onReview }: { session: Session; onReview: () => void }) {
  return (
    <Notice
      tone="need"
      title={`${disputeTitle(session)}.`}
      actions={<Button onClick={onReview}>Review the tests</Button>}
    >
      Accept the change, or send it back.
    </Notice>
  );
}
