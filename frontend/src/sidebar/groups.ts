import type { Summary } from "../api/types";

export interface Group {
  id: Summary["group"];
  title: string;
  /** How many of its sessions are drawn until the user asks for more. */
  first: number;
}

/** The most urgent first. */
export const groups: Group[] = [
  { id: "needs_you", title: "Needs you", first: 25 },
  { id: "working", title: "Working", first: 25 },
  { id: "paused", title: "Paused", first: 8 },
  { id: "done", title: "Done", first: 8 },
  { id: "chats", title: "Chats", first: 8 },
  { id: "archived", title: "Archived", first: 0 },
];

/** The session after the open one that needs the user. After the last comes the first. */
export function nextDecision(sessions: Summary[], openId?: string): Summary | undefined {
  const waiting = sessions.filter(({ group }) => group === "needs_you");
  return waiting[(waiting.findIndex(({ id }) => id === openId) + 1) % waiting.length];
}
