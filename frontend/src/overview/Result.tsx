import { CircleCheck, CircleDashed, CircleX, type LucideIcon, UserCheck } from "lucide-react";
import { useState } from "react";
import type { Goal, Session } from "../api/types";
import { Button } from "../ui/Button";
import { Card } from "../ui/Card";
import { Disclosure } from "../ui/Disclosure";
import { plural } from "../ui/format";
import { ReasonText } from "../ui/ReasonText";
import { toneOf } from "../ui/status";
import { AgentsWords } from "./AgentsWords";
import { ReportDialog } from "./ReportDialog";
import { TestDiffs } from "./TestDiffs";

interface Look {
  icon: LucideIcon;
  title: string;
  advice?: string;
}

const proven: Look = { icon: CircleCheck, title: "Complete and proven" };
const unproven: Look = { icon: CircleDashed, title: "Complete, but unproven" };

const byReason: Record<string, Look> = {
  no_checks: { ...unproven, advice: "Review the changes yourself, or edit the goal to add a check." },
  passed_before: { ...unproven, advice: "Proof takes a check that fails without this work, such as a new test." },
  not_cross_checked: { ...unproven, advice: "If you can put that right, press Run now." },
  checks_changed: { ...unproven, advice: "You allowed the tests to change. Read how they did." },
  accepted: { icon: UserCheck, title: "Accepted by you, unproven" },
  regressed: { icon: CircleX, title: "No longer passing", advice: "Once that is put right, press Run now." },
};

export function Result({ session, goal: { verdict, reason } }: { session: Session; goal: Goal }) {
  const { proof, summary } = session;
  const [reporting, setReporting] = useState(false);
  const { icon: Icon, title, advice } = verdict === "proven" ? proven : (byReason[reason?.code ?? ""] ?? unproven);
  return (
    <Card title="Result" aside={<Button onClick={() => setReporting(true)}>Report</Button>}>
      <div className={`verdict ${proof.stale && !reason ? "need" : toneOf("complete", reason?.code)}`}>
        <Icon />
        <b>{title}</b>
        <p className="verbatim">
          {reason ? (
            <ReasonText reason={reason} />
          ) : (
            "The checks pass, with the original tests too, and the old code fails at least one."
          )}
        </p>
        {advice && <p>{advice}</p>}
        {proof.stale && <p>The files have changed since, so this may no longer hold.</p>}
      </div>
      {summary && <AgentsWords text={summary} />}
      {proof.changed_tests.length > 0 && (
        <Disclosure summary={`${plural(proof.changed_tests.length, "test file")} changed`}>
          <TestDiffs proof={proof} />
        </Disclosure>
      )}
      {reporting && <ReportDialog id={session.session_id} onClose={() => setReporting(false)} />}
    </Card>
  );
}
