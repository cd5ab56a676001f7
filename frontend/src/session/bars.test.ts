import { expect, test } from "vitest";
import type { Round } from "../api/types";
import { layOut } from "./bars";

const rounds = (...outcomes: Round["outcome"][]) =>
  outcomes.map((outcome, index) => ({ number: index + 1, steps: 1, from: "", outcome }));

test("each round of the limit has a bar, and the one in progress is marked", () => {
  const { bars } = layOut(rounds("refused", "worked"), 3, true, 1000);
  expect(bars.map(({ kind, label }) => [kind, label])).toEqual([
    ["refused", "refused"],
    ["now", "now"],
    ["unused", undefined],
  ]);
});

test("labels do not overlap when bars are narrow", () => {
  const { bars } = layOut(rounds("refused", "completed"), 200, false, 600);
  expect(bars.flatMap(({ label }) => label ?? [])).toEqual(["completed"]);
});

test("more rounds than fit show the latest", () => {
  const { bars, pitch } = layOut(rounds(...Array(500).fill("worked")), 1000, false, 600);
  expect(bars.at(-1)?.number).toBe(500);
  expect(bars.length * pitch).toBeLessThanOrEqual(600);
});
