import { CircleCheck } from "lucide-react";
import type { Goal } from "../api/types";
import { Card } from "../ui/Card";
import { Markdown } from "../ui/Markdown";

export function Result({ goal, summary }: { goal: Goal; summary?: string }) {
  return (
    <Card title="Result">
      <div className={`verdict ${goal.checks.length > 0 ? "ok" : "dim"}`}>
        <CircleCheck />
        <b>{goal.verdict === "proven" ? "Complete and proven" : "Complete, but unproven"}</b>
        <p>{goal.reason?.message}</p>
      </div>
      {summary && (
        <div>
          <small>In the agent’s words</small>
          <Markdown text={summary} />
        </div>
      )}
    </Card>
  );
}
