import { expect, test } from "vitest";
import type { Node } from "../../api/types";
import { describeDrift, describeFold, railsOf, treeRows } from "./nodes";

function node(id: string, kind: Node["kind"], depth = 0, title = id): Node {
  const forkable = !["files", "decision", "claim"].includes(kind);
  return {
    id,
    kind,
    depth,
    title,
    forkable,
    resumable: forkable,
    session_id: id.charAt(0),
    time: "",
    has_files: true,
    drift: [],
  };
}

const outline = (nodes: Node[], session: string) =>
  treeRows(nodes, session).map((row) => (row.kind === "fold" ? describeFold(row.nodes) : row.key));

test("a long run of quiet nodes is folded, and a short one is not", () => {
  const undoPoint = { ...node("a-4", "checkpoint", 0, "Before reverting a.go"), automatic: true };
  const nodes = [node("a-1", "root"), node("a-2", "files"), node("a-3", "files"), undoPoint];
  expect(outline([...nodes, node("a-5", "checkpoint"), node("a-6", "claim")], "a")).toEqual([
    "a-1",
    "2 file changes, 1 undo point",
    "a-5",
    "a-6",
    "now",
  ]);
});

test("the present follows the session's own nodes and branches, before its siblings", () => {
  const nodes = [node("a-1", "root"), node("b-1", "fork", 1), node("c-1", "fork", 2), node("d-1", "resume", 1)];
  expect(outline(nodes, "b")).toEqual(["a-1", "b-1", "c-1", "now", "d-1"]);
  expect(outline(nodes, "a").at(-1)).toBe("now");
});

test("drift is one sentence", () => {
  expect(describeDrift({ ...node("a-1", "root"), drift: ["memory_expired", "instructions"] })).toBe(
    "Since then, a memory expired and the instructions changed.",
  );
});

test("a branch leaves its parent's line, which goes on past it", () => {
  const nodes = [node("a-1", "root"), node("b-1", "fork", 1), node("b-2", "checkpoint", 1), node("c-1", "resume", 1)];
  const shapes = (session: string) =>
    treeRows(nodes, session).map((_, index, rows) => railsOf(rows, index).map(({ shape }) => shape));
  expect(shapes("a")).toEqual([["first"], ["tee", "first"], ["through", "last"], ["tee", "only"], ["last"]]);
  expect(shapes("c").slice(-2)).toEqual([
    ["elbow", "first"],
    ["none", "last"],
  ]);
});
