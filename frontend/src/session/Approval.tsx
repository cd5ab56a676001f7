import { type SubmitEvent, useState } from "react";
import { api } from "../api/client";
import { useSessionAction } from "../api/queries";
import type { Answer, Question, Session, Work } from "../api/types";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Notice";
import { Diff, Output } from "../ui/Output";
import { StatusShape } from "../ui/status";
import "./Approval.css";

export function Approval({ session, question, work }: { session: Session; question: Question; work: Work }) {
  const { effect, subject, diff } = question.approval;
  const command = effect === "execute";
  const [reason, setReason] = useState("");
  const answer = useSessionAction(session.session_id, async (content: Answer) => {
    await api.answerQuestion(question.id, content);
    // An answer starts no work by itself.
    if (!session.running) await api.continueSession(session.session_id, work);
  });
  const deny = (event: SubmitEvent) => {
    event.preventDefault();
    answer.mutate({ decision: "deny", reason });
  };
  return (
    <section className="approval" aria-label="Approval">
      <div className="row" role="alert">
        <StatusShape status="needs_you" />
        <h2>
          {command ? "Run this command?" : "Change this file?"} {!command && <code>{subject}</code>}
        </h2>
      </div>
      {command ? <Output>{subject}</Output> : diff && <Diff diff={diff} />}
      <div className="row approval-actions">
        <Button variant="main" busy={answer.isPending} onClick={() => answer.mutate({ decision: "once" })}>
          Allow once
        </Button>
        <Button busy={answer.isPending} onClick={() => answer.mutate({ decision: "session" })}>
          Allow for this session
        </Button>
        <form className="row" onSubmit={deny}>
          <input
            className="input"
            aria-label="Reason to deny"
            placeholder="Reason to deny (optional)"
            value={reason}
            onChange={(event) => setReason(event.target.value)}
          />
          <Button type="submit" busy={answer.isPending}>
            Deny
          </Button>
        </form>
      </div>
      <small>
        Allowing for this session covers {command ? "this exact command" : "all file changes in the workspace"}.
      </small>
      <ErrorNotice error={answer.error} />
    </section>
  );
}
