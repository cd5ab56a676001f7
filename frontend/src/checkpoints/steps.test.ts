import { expect, test } from "vitest";
import type { RestoreStep } from "../api/types";
import { chosenSteps, pathsOf } from "./steps";

const steps = ["a", "a/b", "ab"].map((path): RestoreStep => ({ path, action: "write", changed_by_others: false }));
const pathsWithout = (...unticked: string[]) => pathsOf(chosenSteps(steps, new Set(unticked)), steps);

test("no paths are named when all are ticked", () => {
  expect(pathsWithout()).toBeUndefined();
});

test("an unticked file is not restored by way of its folder", () => {
  expect(pathsWithout("a/b")).toEqual(["ab"]);
});

test("nothing ticked is never sent as everything", () => {
  expect(() => pathsWithout("a/b", "ab")).toThrow();
});
