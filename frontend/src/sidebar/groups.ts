import type { Status, Summary } from "../api/types";

const titles = ["Needs you", "Working", "Paused", "Done", "Chats"] as const;

const groupOf: Record<Status, (typeof titles)[number]> = {
  needs_you: "Needs you",
  blocked: "Needs you",
  interrupted: "Needs you",
  running: "Working",
  waiting: "Working",
  paused: "Paused",
  complete: "Done",
  idle: "Chats",
};

/** The groups that have sessions, the most urgent first. */
export function groupSessions(all: Summary[]) {
  return titles
    .map((title) => ({ title, sessions: all.filter(({ status }) => groupOf[status] === title) }))
    .filter(({ sessions }) => sessions.length > 0);
}
