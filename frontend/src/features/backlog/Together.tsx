import type { Backlog } from "../../api/types";
import { CopyButton } from "../../ui/CopyButton";
import { Notice } from "../../ui/Notice";
import { mergeCommands } from "./looks";

/** A longer list of clashes is left to the goals' rows. */
const mostClashes = 3;

/** Which of the proven branches can land together, and which clash. */
export function Together({ backlog: { together, items, checking, running, workspace } }: { backlog: Backlog }) {
  const base = workspace.branch || "the base";
  if (checking)
    return <Notice tone="run">Merging the proven branches in a private copy, and running their checks…</Notice>;
  if (!together) {
    const waiting = items.filter(({ branch, landed, verdict }) => branch && !landed && verdict === "proven");
    if (running || waiting.length < 2) return null;
    return (
      <Notice tone="dim">
        It is not known whether these branches work together on {base} as it is now. Running the backlog finds out.
      </Notice>
    );
  }
  if (together.problem) {
    return (
      <Notice tone="need" title="The branches could not be tried together.">
        {together.problem}
      </Notice>
    );
  }
  const byId = new Map(items.map((item) => [item.id, item]));
  const branches = together.landing.flatMap((id) => byId.get(id)?.branch ?? []);
  const { clashes } = together;
  return (
    <section className="backlog-together" aria-label="Together">
      {branches.length > 0 && (
        <Notice
          tone="ok"
          title={
            branches.length > 1
              ? `${branches.length} branches can land together on ${base}.`
              : `1 branch can land on ${base}.`
          }
          actions={<CopyButton worded label="Copy the merge commands" text={mergeCommands(branches)} />}
        >
          {branches.length > 1 && "Belay merged them in a private copy, and all their checks pass."}
        </Notice>
      )}
      {clashes.slice(0, mostClashes).map(({ item, with: other }) => (
        <Notice key={item} tone="need" title="Set aside.">
          “{byId.get(item)?.title}” {other ? `clashes with “${byId.get(other)?.title}”.` : `cannot land on ${base}.`}
        </Notice>
      ))}
      {clashes.length > mostClashes && <small>And {clashes.length - mostClashes} more, marked below.</small>}
    </section>
  );
}
