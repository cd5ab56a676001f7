import { Check, Circle, Clock, type LucideIcon, MessageSquare, OctagonX, Pause, Triangle, Unplug } from "lucide-react";
import type { Status } from "../api/types";
import "./status.css";

export type Tone = "dim" | "run" | "need" | "ok" | "bad";

export const statuses: Record<Status, { word: string; tone: Tone; icon: LucideIcon; solid?: boolean }> = {
  idle: { word: "Chat", tone: "dim", icon: MessageSquare },
  running: { word: "Running", tone: "run", icon: Circle, solid: true },
  waiting: { word: "Waiting", tone: "run", icon: Clock },
  needs_you: { word: "Needs you", tone: "need", icon: Triangle, solid: true },
  interrupted: { word: "Interrupted", tone: "need", icon: Unplug },
  blocked: { word: "Blocked", tone: "bad", icon: OctagonX },
  paused: { word: "Paused", tone: "dim", icon: Pause, solid: true },
  complete: { word: "Complete", tone: "ok", icon: Check },
};

export function StatusShape({ status, reason }: { status: Status; reason?: string }) {
  const { icon: Icon, solid } = statuses[status];
  // Green is for a result that checks confirmed.
  const tone = status === "complete" && reason === "no_checks" ? "dim" : statuses[status].tone;
  return <Icon className={solid ? `${tone} solid` : tone} />;
}

export function StatusPill({ status }: { status: Status }) {
  const { word, tone } = statuses[status];
  return (
    <span className={`pill ${tone}`} role="status" aria-label="Status">
      <StatusShape status={status} />
      {word}
    </span>
  );
}
