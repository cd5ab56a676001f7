import type { Check, Goal, GoalEdit } from "../api/types";

/** A goal's terms as a form holds them. The checks on offer come from outside: the project, or the goal itself. */
export interface Terms {
  objective: string;
  added: string[];
  unticked: string[];
  /** A command that is typed but not yet added. It counts, so that it is never dropped unnoticed. */
  typed: string;
  rounds: string;
}

export const blankTerms: Terms = { objective: "", added: [], unticked: [], typed: "", rounds: "20" };

export const commandsOf = (checks: Check[]) => checks.map(({ command }) => command);

export function termsOf(goal: Goal): Terms {
  return { ...blankTerms, objective: goal.objective, rounds: String(goal.budget.rounds_limit) };
}

export function listedChecks(terms: Terms, offered: string[]): string[] {
  return [...new Set([...offered, ...terms.added])];
}

export function addTyped(terms: Terms): Terms {
  const command = terms.typed.trim();
  if (!command) return terms;
  const unticked = terms.unticked.filter((other) => other !== command);
  return { ...terms, added: [...terms.added, command], unticked, typed: "" };
}

/** The terms as the backend takes them. */
export function requestOf(form: Terms, offered: string[]) {
  const terms = addTyped(form);
  return {
    objective: terms.objective,
    checks: listedChecks(terms, offered).filter((command) => !terms.unticked.includes(command)),
    rounds: Number(terms.rounds),
  };
}

/** Only what the user changed, so that an edit leaves alone what someone else changed meanwhile. */
export function changesTo(goal: Goal, terms: Terms): GoalEdit {
  const before = commandsOf(goal.checks);
  const { objective, checks, rounds } = requestOf(terms, before);
  return {
    ...(objective !== goal.objective && { objective }),
    ...(JSON.stringify(checks) !== JSON.stringify(before) && { checks }),
    ...(rounds !== goal.budget.rounds_limit && { rounds }),
  };
}
