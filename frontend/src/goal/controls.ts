import { api } from "../api/client";
import type { Session, Work } from "../api/types";

export const resumeGoal = ({ session_id, goal }: Session, work: Work) =>
  api.resumeGoal(session_id, { ...work, revision: goal?.revision });

export const acceptGoal = ({ session_id, goal }: Session) => api.acceptGoal(session_id, { revision: goal?.revision });

/** The goal waits for the user to judge tests that the agent changed. */
export const isDisputed = ({ goal }: Session) => goal?.phase === "blocked" && goal.reason?.code === "checks_changed";
