import { type SubmitEvent, useId, useState } from "react";
import { api } from "../api/client";
import { useSessionAction } from "../api/queries";
import type { QuestionAnswer, QuestionApproval, Session, Work } from "../api/types";
import { Button } from "../ui/Button";
import { revealed } from "../ui/format";
import { ErrorNotice } from "../ui/Notice";
import { ApprovalRequest } from "./ApprovalRequest";
import "./Approval.css";

const lasting = [
  { decision: "session", label: "For this session" },
  { decision: "always", label: "Always in this project" },
] as const;

interface Props {
  session: Session;
  /** Of the question. */
  id: string;
  approval: QuestionApproval;
  work: Work;
}

export function Approval({ session, id, approval, work }: Props) {
  const { remember = [] } = approval;
  const rules = useId();
  const [reason, setReason] = useState("");
  const answer = useSessionAction(session.session_id, async (content: QuestionAnswer) => {
    await api.answerQuestion(id, content);
    // An answer starts no work by itself.
    if (!session.running) await api.continueSession(session.session_id, work);
  });
  const deny = (event: SubmitEvent) => {
    event.preventDefault();
    answer.mutate({ decision: "deny", reason });
  };
  return (
    <section className="approval" aria-label="Approval">
      <ApprovalRequest approval={approval} />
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
