import type { Ceiling, Check, Goal, GoalClass, GoalEdit, Terms as StatedTerms } from "../../api/types";

/** A goal's terms as a form holds them. The checks on offer come from outside: the project, or the goal itself. */
export interface Terms {
  objective: string;
  added: string[];
  unticked: string[];
  /** A command that is typed but not yet added. It counts, so that it is never dropped unnoticed. */
  typed: string;
  /** Absent while the user goes with the one that the objective suggests. */
  class?: GoalClass;
  /** Empty for as many as the class gives. */
  rounds: string;
  /** These three are empty for no limit. */
  cost: string;
  tokens: string;
  minutes: string;
  noCeiling?: boolean;
  /** The goal's own, once it has one. */
  ceiling?: Ceiling;
  /** One glob a line. */
  protect: string;
  /** One test a line. */
  knownFailures: string;
  testsMayChange: boolean;
  /** Absent while the user goes with the settings. */
  examiner?: boolean;
}

export const blankTerms: Terms = {
  objective: "",
  added: [],
  unticked: [],
  typed: "",
  rounds: "",
  cost: "",
  tokens: "",
  minutes: "",
  protect: "",
  knownFailures: "",
  testsMayChange: false,
};

export const commandsOf = (checks: Check[]) => checks.map(({ command }) => command);

const limit = (amount = 0) => (amount > 0 ? String(Number(amount.toFixed(4))) : "");

/** The form for a goal that has not begun. Its checks are those to offer. */
export const formOf = (stated: StatedTerms): Terms => ({
  ...blankTerms,
  objective: stated.objective ?? "",
  class: stated.class,
  rounds: limit(stated.rounds),
  cost: limit(stated.max_cost),
  tokens: limit(stated.max_tokens),
  minutes: limit((stated.max_seconds ?? 0) / 60),
  noCeiling: stated.no_ceiling,
  protect: stated.protect?.join("\n") ?? "",
  knownFailures: stated.known_failures?.join("\n") ?? "",
  testsMayChange: Boolean(stated.tests_may_change),
  examiner: stated.examiner,
});

export function termsOf({
  objective,
  budget,
  protect = [],
  known_failures = [],
  tests_may_change,
  examiner,
}: Goal): Terms {
  return {
    ...blankTerms,
    objective,
    class: budget.class,
    rounds: limit(budget.rounds_limit),
    cost: limit(budget.cost_limit),
    tokens: limit(budget.tokens_limit),
    minutes: limit((budget.seconds_limit ?? 0) / 60),
    noCeiling: budget.no_ceiling,
    ceiling: budget.ceiling,
    protect: protect.join("\n"),
    knownFailures: known_failures.join("\n"),
    testsMayChange: tests_may_change,
    examiner,
  };
}

/** What a later goal in a session begins with: the terms that the last one was given. */
export function termsAfter(goal: Goal | null): Terms {
  if (!goal) return blankTerms;
  const { cost = 0, tokens = 0, seconds = 0 } = goal.budget.allotment;
  const given = termsOf({
    ...goal,
    budget: { ...goal.budget, cost_limit: cost, tokens_limit: tokens, seconds_limit: seconds },
  });
  return { ...given, objective: "", class: undefined, rounds: "", ceiling: undefined, testsMayChange: false };
}

const linesOf = (text = "") => text.split("\n").flatMap((line) => line.trim() || []);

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
    class: terms.class,
    rounds: terms.rounds ? Number(terms.rounds) : undefined,
    max_cost: Number(terms.cost),
    max_tokens: Number(terms.tokens),
    max_seconds: Number(terms.minutes) * 60,
    no_ceiling: Boolean(terms.noCeiling),
    protect: linesOf(terms.protect),
    known_failures: linesOf(terms.knownFailures),
    tests_may_change: terms.testsMayChange,
    examiner: terms.examiner,
  };
}

/** Only what the user changed, so that an edit leaves alone what someone else changed meanwhile. */
export function changesTo(goal: Goal, terms: Terms): GoalEdit {
  const offered = commandsOf(goal.checks);
  const [before, after] = [requestOf(termsOf(goal), offered), requestOf(terms, offered)];
  const differs = (key: keyof typeof after) => JSON.stringify(before[key]) !== JSON.stringify(after[key]);
  const keys = Object.keys(after) as (keyof typeof after)[];
  return {
    ...Object.fromEntries(keys.filter(differs).map((key) => [key, after[key]])),
    // A class sets the round limit unless one is sent with it.
    ...((differs("class") || after.rounds === undefined) && { class: after.class, rounds: after.rounds }),
  };
}
