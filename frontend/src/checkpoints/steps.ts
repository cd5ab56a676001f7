import type { RestoreStep } from "../api/types";
import { plural } from "../ui/format";

/** A path stands for all beneath it, so a folder is left out along with any of its files. */
export function chosenSteps(steps: RestoreStep[], unticked: ReadonlySet<string>): RestoreStep[] {
  const spared = new Set(
    [...unticked].flatMap((path) => path.split("/").map((_, last, names) => names.slice(0, last + 1).join("/"))),
  );
  return steps.filter(({ path }) => !spared.has(path));
}

/** What to send as `paths`. The backend takes an empty list to mean every file. */
export function pathsOf(chosen: RestoreStep[], all: RestoreStep[]): string[] | undefined {
  if (chosen.length === 0) throw new Error("Tick at least one file.");
  return chosen.length === all.length ? undefined : chosen.map(({ path }) => path);
}

/** Such as "2 files written, 1 deleted". */
export function tally(steps: RestoreStep[]): string {
  const deleted = steps.filter(({ action }) => action === "delete").length;
  const written = steps.length - deleted;
  if (written === 0) return `${plural(deleted, "file")} deleted`;
  return `${plural(written, "file")} written${deleted > 0 ? `, ${deleted} deleted` : ""}`;
}
