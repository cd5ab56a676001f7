import {
  Check,
  Circle,
  CircleCheck,
  CircleDashed,
  Clock,
  type LucideIcon,
  MessageSquare,
  OctagonX,
  Pause,
  Triangle,
  Unplug,
  X,
} from "lucide-react";
import type { Status } from "../api/types";
import "./status.css";

export type Tone = "dim" | "run" | "need" | "ok" | "bad";

export const statuses: Record<Status, Look & { solid?: boolean }> = {
  idle: { word: "Chat", tone: "dim", icon: MessageSquare },
  running: { word: "Running", tone: "run", icon: Circle, solid: true },
  waiting: { word: "Waiting", tone: "run", icon: Clock },
  needs_you: { word: "Needs you", tone: "need", icon: Triangle, solid: true },
  interrupted: { word: "Interrupted", tone: "need", icon: Unplug },
  blocked: { word: "Blocked", tone: "bad", icon: OctagonX },
  paused: { word: "Paused", tone: "dim", icon: Pause, solid: true },
  complete: { word: "Complete", tone: "ok", icon: Check },
};

/** A complete goal has a reason unless it is proven, and green is for proof alone. */
export function toneOf(status: Status, reason?: string): Tone {
  if (status !== "complete" || !reason) return statuses[status].tone;
  return reason === "regressed" ? "bad" : "dim";
}

export function StatusShape({ status, reason }: { status: Status; reason?: string }) {
  const { icon, solid } = statuses[status];
  const tone = toneOf(status, reason);
  const Icon = status === "complete" && tone === "bad" ? X : icon;
  return <Icon className={solid ? `${tone} solid` : tone} />;
}

export interface Look {
  word: string;
  tone: Tone;
  icon: LucideIcon;
}

export const verdicts: Record<"proven" | "unproven", Look> = {
  proven: { word: "Proven", tone: "ok", icon: CircleCheck },
  unproven: { word: "Unproven", tone: "dim", icon: CircleDashed },
};

/** A state that is not a session's, as a shape and a word. */
export function Mark({ look: { word, tone, icon: Icon } }: { look: Look }) {
  return (
    <span className={`outcome ${tone}`}>
      <Icon />
      {word}
    </span>
  );
}

export function StatusPill({ status, reason }: { status: Status; reason?: string }) {
  return (
    <span className={`pill ${toneOf(status, reason)}`} role="status" aria-label="Status">
      <StatusShape status={status} reason={reason} />
      {statuses[status].word}
    </span>
  );
}
