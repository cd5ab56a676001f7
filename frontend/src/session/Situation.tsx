import type { ComponentProps } from "react";
import type { ModelRetry, Session } from "../api/types";
import { duration } from "../ui/format";
import { useNow } from "../ui/hooks";
import { Notice } from "../ui/Notice";

/** Says why work is not going on, and what would get it going. */
export function Situation({ session }: { session: Session }) {
  const { status, goal, retry, failure, controls } = session;
  const reason = goal?.reason?.message ?? "";
  const button = controls.includes("resume") ? "Resume" : "Continue";

  if (retry) return <Retry key={retry.until} retry={retry} />;
  if (failure && !session.running) {
    const canRetry = controls.includes("resume") || controls.includes("continue");
    return (
      <Explained tone="bad" title="The work stopped on an error." reason={failure.message}>
        {canRetry ? `Once that is put right, press ${button}.` : "Once that is put right, send a message."}
      </Explained>
    );
  }
  switch (status) {
    case "interrupted":
      return (
        <Explained tone="need" title="Interrupted." reason="Belay stopped in the middle of this work.">
          Every finished step is saved. {button} goes on from there, and runs nothing twice.
        </Explained>
      );
    case "blocked":
      return (
        <Explained tone="bad" title="Blocked." reason={reason}>
          Remove the obstacle, edit the goal or send the agent what it needs, then press Resume.
        </Explained>
      );
    case "paused":
      return (
        <Explained tone="dim" title="Paused." reason={reason}>
          Resume goes on with the goal. A message gets an answer, and leaves it paused.
        </Explained>
      );
    default:
      return null;
  }
}

function Explained({ reason, children, ...notice }: ComponentProps<typeof Notice> & { reason: string }) {
  return (
    <Notice {...notice}>
      {reason}
      <p className="dim">{children}</p>
    </Notice>
  );
}

function Retry({ retry }: { retry: ModelRetry }) {
  const seconds = Math.ceil((Date.parse(retry.until) - useNow(1000)) / 1000);
  return (
    <Explained tone="run" title="Waiting for the model." reason={retry.error}>
      <span role="timer">{seconds > 0 ? `Belay tries again in ${duration(seconds)}.` : "Belay is trying again."}</span>
    </Explained>
  );
}
