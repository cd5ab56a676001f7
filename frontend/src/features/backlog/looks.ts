import { Circle, GitMerge, Hourglass, Split, Undo2 } from "lucide-react";
import type { BacklogItem } from "../../api/types";
import { type Look, statuses, verdicts } from "../../ui/status";

export function lookOf({ status, verdict, landed, lands, note, reason }: BacklogItem): Look & { solid?: boolean } {
  if (status === "queued" && note) return { word: "Sent back", tone: "dim", icon: Undo2 };
  if (status === "queued") return { word: "Queued", tone: "dim", icon: Circle };
  if (status === "held") return { word: "Held", tone: "dim", icon: Hourglass };
  if (status === "idle") return { ...statuses.paused, word: "No goal" };
  if (status !== "complete") return statuses[status];
  if (landed) return { word: "Landed", tone: "dim", icon: GitMerge };
  if (lands === false) return { word: "Clashes", tone: "need", icon: Split };
  if (reason === "regressed") return { ...verdicts.unproven, tone: "bad" };
  return verdict ? verdicts[verdict] : { ...statuses.complete, tone: "dim" };
}

const isAtWork = ({ status }: BacklogItem) => status === "running" || status === "waiting";
const isToDo = ({ status }: BacklogItem) => status === "queued" || status === "held";

export function tally(items: BacklogItem[]) {
  const proven = items.filter(({ status, verdict }) => status === "complete" && verdict === "proven");
  return {
    proven: proven.length,
    needing: items.filter(({ needs }) => needs).length,
    atWork: items.filter(isAtWork).length,
    toDo: items.filter(isToDo).length,
    landed: items.filter(({ landed }) => landed).length,
    // Only proof makes the count worth anything.
    fixed: proven.reduce((sum, { fixed }) => sum + fixed, 0),
  };
}

const quoted = (word: string) => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

/** One at a time and in order, as they were tried. */
export const mergeCommands = (branches: string[]) =>
  branches.map((branch) => `git merge --no-edit ${quoted(branch)}`).join(" &&\n");
