import { TriangleAlert } from "lucide-react";
import { useSessionAction } from "../api/queries";
import type { Session, Work } from "../api/types";
import { acceptGoal, resumeGoal } from "../goal/controls";
import { Button } from "../ui/Button";
import { Card } from "../ui/Card";
import { ErrorNotice } from "../ui/Notice";
import { AgentsWords } from "./AgentsWords";
import { TestDiffs } from "./TestDiffs";

/** Asks the user to judge the changed tests that a pass depends on. */
export function Dispute({ session, work }: { session: Session; work: Work }) {
  const { controls, summary } = session;
  const decide = useSessionAction(session.session_id, (accept: boolean) =>
    accept ? acceptGoal(session) : resumeGoal(session, work),
  );
  const choices = (
    <>
      <Button busy={decide.isPending || !controls.includes("accept")} onClick={() => decide.mutate(true)}>
        Accept
      </Button>
      <Button
        variant="main"
        busy={decide.isPending || !controls.includes("resume")}
        onClick={() => decide.mutate(false)}
      >
        Send back
      </Button>
    </>
  );
  return (
    <Card title="Changed tests" aside={choices}>
      <ErrorNotice error={decide.error} />
      <div className="verdict need" role="status">
        <TriangleAlert />
        <b>The checks pass only with changed tests</b>
        <p>Accept ends the goal as unproven. Send back has the agent make the original tests pass.</p>
      </div>
      {summary && <AgentsWords text={summary} />}
      <TestDiffs proof={session.proof} />
    </Card>
  );
}
