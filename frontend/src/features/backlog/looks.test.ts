import { expect, test } from "vitest";
import type { BacklogItem } from "../../api/types";
import { lookOf, mergeCommands, tally } from "./looks";

const item = (fields: Partial<BacklogItem>) =>
  ({ status: "complete", verdict: "proven", fixed: 2, ...fields }) as BacklogItem;

test("green is for a proven goal that can land, and nothing else", () => {
  const others = [
    { verdict: "unproven" },
    { verdict: null },
    { lands: false },
    { status: "queued", note: "Again" },
  ] as const;
  expect(lookOf(item({})).tone).toBe("ok");
  expect(others.map((fields) => lookOf(item(fields)).tone)).not.toContain("ok");
});

test("only proven goals count towards the tests fixed", () => {
  expect(tally([item({}), item({ verdict: "unproven" }), item({ status: "queued" })])).toMatchObject({
    proven: 1,
    fixed: 2,
  });
});

test("a branch's name stays one word in the commands", () => {
  expect(mergeCommands(["belay/a-1", "it's;$x"])).toBe(
    "git merge --no-edit belay/a-1 &&\ngit merge --no-edit 'it'\\''s;$x'",
  );
});
