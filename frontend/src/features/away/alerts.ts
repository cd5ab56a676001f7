import type { Summary } from "../../api/types";

/** Follows the list of sessions, and returns those with a new alert. What the first list holds is not new. */
export function alertFinder() {
  let seen: Map<string, string | undefined> | undefined;
  return (sessions: Summary[]) => {
    const fresh = sessions.filter(({ id, alert }) => seen && alert && seen.get(id) !== alert);
    seen = new Map(sessions.map(({ id, alert }) => [id, alert]));
    return fresh;
  };
}

export function alertWords({ status, detail }: Summary): string {
  if (status === "complete") return `Goal complete: ${detail}`;
  if (status === "running" || status === "waiting") return "It has a question, and works on meanwhile";
  return status === "needs_you" ? `Waiting for you: it ${detail}` : `Goal stopped: ${detail}`;
}
