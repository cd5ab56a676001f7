import { expect, test } from "vitest";
import { catchUp, joinPages, keepLatest, updateList } from "./merge";
import type { Activity, Item, Summary } from "./types";

function page(first: number, last: number, head = last): Activity {
  const items = Array.from({ length: last - first + 1 }, (_, index) => ({ seq: first + index }) as Item);
  return { items, first, last, head };
}

const line = (id: string, seq: number, status: Summary["status"] = "running") => ({ id, seq, status }) as Summary;
const put = (list: Summary[], summary: Summary) => updateList(list, { session_id: summary.id, summary });

test("a new session goes first, and a known one keeps its place", () => {
  const list = put([line("a", 1)], line("b", 1));
  expect(put(list, line("a", 2))).toEqual([line("b", 1), line("a", 2)]);
});

test("older news of a session is ignored, but a crash at the same position is not", () => {
  expect(put([line("a", 5)], line("a", 4, "paused"))).toEqual([line("a", 5)]);
  expect(put([line("a", 5)], line("a", 5, "interrupted"))).toEqual([line("a", 5, "interrupted")]);
});

test("a deleted session leaves the list", () => {
  expect(updateList([line("a", 1)], { session_id: "a", deleted: true })).toEqual([]);
});

test("pages join in order and without repeats, on either side", () => {
  expect(joinPages(page(3, 5), page(5, 7))).toEqual(page(3, 7));
  expect(joinPages(page(3, 5), page(1, 2, 5))).toEqual(page(1, 5));
});

test("catching up reads on until the end of the log", async () => {
  const read = async (after = 0) => page(after + 1, Math.min(after + 2, 9), 9);
  expect(await catchUp(2, read)).toEqual(page(3, 9));
});

test("what is cut from a long list can be paged in again", () => {
  expect(keepLatest(page(1, 9), 3)).toEqual(page(7, 9));
});
