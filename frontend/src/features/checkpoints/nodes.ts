import type { Node, Round } from "../../api/types";
import { clock, plural } from "../../ui/format";

/** A moment to branch from or to save. Unless it is `forkable`, it has to be saved as a checkpoint first. */
export type Point = Pick<Node, "id" | "session_id" | "title" | "forkable">;

export const nowOf = (session: string) => `${session}-now`;

/** A moment's place in its session's log. */
export const positionOf = (moment: string) => Number(moment.split("-").at(-1));

export function endOf(session: string, { number, to }: Round): Point {
  const title = `${to ? "After" : "During"} round ${number}`;
  return { id: to ?? nowOf(session), session_id: session, title, forkable: false };
}

export const isBranch = ({ kind }: Node) => kind === "fork" || kind === "resume";

/** For a list of choices, where titles may repeat. */
export const nameOf = ({ title, time }: Node) => `“${title}”, ${clock(time)}`;

const drifts: Record<Node["drift"][number], string> = {
  memory_changed: "a memory was edited",
  memory_disabled: "a memory was turned off",
  memory_expired: "a memory expired",
  memory_deleted: "a memory was deleted",
  instructions: "the instructions changed",
  configuration: "the settings changed",
  git: "Git moved to another commit or branch",
};

export const listed = (items: string[]) => new Intl.ListFormat("en").format(items);

export const describeDrift = ({ drift }: Node) => `Since then, ${listed(drift.map((kind) => drifts[kind]))}.`;

export type TreeRow =
  | { kind: "node"; key: string; node: Node; depth: number }
  | { kind: "fold"; key: string; nodes: Node[]; depth: number }
  | { kind: "now"; key: string; depth: number };

export const isQuiet = (node: Node) => !node.forkable || node.automatic === true;
const foldFrom = 3;

/** Folds each long run of quiet nodes, and ends each session's nodes with one for the present. */
export function treeRows(nodes: Node[], session: string): TreeRow[] {
  const runs: [Node, ...Node[]][] = [];
  for (const node of nodes) {
    const run = runs.at(-1);
    if (run && isQuiet(run[0]) && isQuiet(node) && run[0].session_id === node.session_id) run.push(node);
    else runs.push([node]);
  }
  const rows = runs.flatMap((run): TreeRow[] => {
    const { id, depth } = run[0];
    if (run.length >= foldFrom) return [{ kind: "fold", key: `fold ${id}`, nodes: run, depth }];
    return run.map((node) => ({ kind: "node", key: node.id, node, depth }));
  });

  const start = rows.findIndex((row) => row.kind === "node" && row.node.session_id === session);
  const depth = rows[start]?.depth ?? 0;
  const isOutside = (row: TreeRow) =>
    row.depth < depth || (row.depth === depth && row.kind === "node" && row.node.session_id !== session);
  const end = rows.findIndex((row, index) => index > start && isOutside(row));
  return rows.toSpliced(end < 0 ? rows.length : end, 0, { kind: "now", key: "now", depth });
}

/** How a session's line passes a row: not at all, straight, with a branch leaving it, ending in one, or at its own node. */
type RailShape = "none" | "through" | "tee" | "elbow" | "first" | "middle" | "last" | "only";

/** The lines to the left of a row, one for each level of branching. */
export function railsOf(rows: TreeRow[], index: number): { level: number; shape: RailShape }[] {
  const beginsLine = (row?: TreeRow) => row?.kind === "node" && (isBranch(row.node) || row.node.kind === "root");
  const goesOn = (level: number) => {
    const next = rows
      .slice(index + 1)
      .find((row) => row.depth <= level || (row.depth === level + 1 && beginsLine(row)));
    return next !== undefined && (next.depth > level || (next.depth === level && !beginsLine(next)));
  };
  const depth = rows[index]?.depth ?? 0;
  const begins = beginsLine(rows[index]);
  const shapeAt = (level: number): RailShape => {
    if (level === depth && begins) return goesOn(level) ? "first" : "only";
    if (level === depth) return goesOn(level) ? "middle" : "last";
    if (level === depth - 1 && begins) return goesOn(level) ? "tee" : "elbow";
    return goesOn(level) ? "through" : "none";
  };
  return Array.from({ length: depth + 1 }, (_, level) => ({ level, shape: shapeAt(level) }));
}

const nouns = {
  files: "file change",
  decision: "decision",
  claim: "claim",
  compaction: "compaction",
  checkpoint: "undo point",
};

export function describeFold(nodes: Node[]): string {
  return Object.entries(nouns)
    .map(([kind, noun]) => ({ noun, count: nodes.filter((node) => node.kind === kind).length }))
    .flatMap(({ noun, count }) => (count > 0 ? plural(count, noun) : []))
    .join(", ");
}
