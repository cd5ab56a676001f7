import { Check, X } from "lucide-react";
import type { CheckResult } from "../api/types";
import "./status.css";

const words: Record<CheckResult["outcome"], { past: string; present: string }> = {
  passed: { past: "passed", present: "passes" },
  failed: { past: "failed", present: "fails" },
  timed_out: { past: "timed out", present: "times out" },
  cannot_start: { past: "could not start", present: "cannot start" },
};

interface Props {
  result: CheckResult;
  tense: "past" | "present";
  muted?: boolean;
}

export function CheckOutcome({ result: { outcome }, tense, muted }: Props) {
  const [Icon, tone] = outcome === "passed" ? [Check, "ok"] : [X, "bad"];
  return (
    <span className={`outcome ${muted ? "dim" : tone}`}>
      <Icon />
      {words[outcome][tense]}
    </span>
  );
}
