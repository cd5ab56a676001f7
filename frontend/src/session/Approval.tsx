import { type SubmitEvent, useId, useState } from "react";
import { api } from "../api/client";
import { useSessionAction } from "../api/queries";
import type { Answer, Question, Session, Work } from "../api/types";
import { Button } from "../ui/Button";
import { revealed } from "../ui/format";
import { ErrorNotice } from "../ui/Notice";
import { ApprovalRequest } from "./ApprovalRequest";
import "./Approval.css";

const lasting = [
  { decision: "session", label: "For this session" },
  { decision: "always", label: "Always in this project" },
] as const;

export function Approval({ session, question, work }: { session: Session; question: Question; work: Work }) {
  const { remember = [] } = question.approval;
  const rules = useId();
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
      <ApprovalRequest approval={question.approval} />
      <div className="row approval-actions">
        <Button variant="main" busy={answer.isPending} onClick={() => answer.mutate({ decision: "once" })}>
          Allow once
        </Button>
        {remember.length > 0 &&
          lasting.map(({ decision, label }) => (
            <Button
              key={decision}
              aria-describedby={rules}
              busy={answer.isPending}
              onClick={() => answer.mutate({ decision })}
            >
              {label}
            </Button>
          ))}
        <form className="row" onSubmit={deny}>
          <input
            className="input"
            aria-label="Reason to deny"
            placeholder="Reason (optional)"
            value={reason}
            onChange={(event) => setReason(event.target.value)}
          />
          <Button type="submit" busy={answer.isPending}>
            Deny
          </Button>
        </form>
      </div>
      {remember.length > 0 && (
        <small id={rules} className="approval-rules">
          “For this session” and “Always” add the allow {remember.length === 1 ? "rule" : "rules"}{" "}
          {remember.map((rule) => (
            <code key={rule}>{revealed(rule)}</code>
          ))}
        </small>
      )}
      <ErrorNotice error={answer.error} />
    </section>
  );
}
