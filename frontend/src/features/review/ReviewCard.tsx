import { Check, CircleAlert, Clock, History, TriangleAlert } from "lucide-react";
import { api } from "../../api/client";
import { useSessionAction } from "../../api/queries";
import type { Review, Reviewer, Session, Work } from "../../api/types";
import { Button } from "../../ui/Button";
import { Card } from "../../ui/Card";
import { Disclosure } from "../../ui/Disclosure";
import { plural } from "../../ui/format";
import { ErrorNotice } from "../../ui/Notice";
import { type Look, Mark } from "../../ui/status";
import { TranscriptLink } from "../subagents/TranscriptLink";
import { Finding } from "./Finding";
import type { FindingChoice } from "./useReview";

const looks: Record<Review["status"], Look> = {
  running: { word: "Reviewing", tone: "run", icon: Clock },
  complete: { word: "Complete", tone: "ok", icon: Check },
  limited: { word: "Limited", tone: "need", icon: TriangleAlert },
  stale: { word: "Stale", tone: "need", icon: History },
  failed: { word: "Failed", tone: "bad", icon: CircleAlert },
};

interface Props {
  session: Session;
  work: Work;
  review: Review;
  choices: FindingChoice[];
}

export function ReviewCard({ session: { session_id, running, goal, worktree }, work, review, choices }: Props) {
  const findings = choices.filter(({ chosen }) => chosen).map(({ number }) => number);
  const fix = useSessionAction(session_id, () =>
    api.fixFindings(session_id, { ...work, findings, review: review.seq }),
  );
  const reported = review.status !== "running" && review.status !== "failed";
  return (
    <Card title="Review" aside={<Mark look={looks[review.status]} />}>
      <p role="status">
        {review.summary} {reported && choices.length === 0 && "Nothing was found."}
      </p>
      {choices.map((finding) => (
        <Finding key={finding.number} finding={finding} />
      ))}
      <ErrorNotice error={fix.error} />
      <div className="review-foot">
        <Disclosure summary="What was read">
          <Evidence review={review} />
        </Disclosure>
        {choices.length > 0 && !running && !worktree?.removed && (
          <Button variant="main" disabled={findings.length === 0} busy={fix.isPending} onClick={() => fix.mutate()}>
            Fix {plural(findings.length, "finding")}{" "}
            {goal && goal.phase !== "complete" ? "within the goal" : "as a goal"}
          </Button>
        )}
      </div>
    </Card>
  );
}

function Evidence({ review: { gaps, stale, reviewers } }: { review: Review }) {
  return (
    <ul className="review-evidence">
      {stale.map((path) => (
        <li key={`stale ${path}`}>
          <code>{path}</code> has changed since.
        </li>
      ))}
      {gaps.map(({ path, why }) => (
        <li key={`gap ${path}`}>
          <code>{path}</code> was not seen whole. {why}
        </li>
      ))}
      {reviewers.map((reviewer, index) => (
        <li key={reviewer.child}>
          <b>Reviewer {index + 1}</b> {describe(reviewer)} <TranscriptLink id={reviewer.child} />
        </li>
      ))}
    </ul>
  );
}

function describe({ shown, receipts, problem }: Reviewer): string {
  const reads = receipts.map(({ path, lines }) => `${path} (${lines.map((r) => `${r.first}–${r.last}`).join(", ")})`);
  if (problem) return `failed. ${problem}`;
  return `was shown the diff of ${plural(shown.length, "file")}, and read ${reads.join(", ") || "nothing more"}.`;
}
