import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import {
  activity,
  button,
  claim,
  expectAccessible,
  expectIdle,
  fix,
  openChat,
  openFinishedGoal,
  openGoal,
  region,
  status,
  tab,
  test,
} from "./fixtures";

const findings = [
  {
    path: "greeting.txt",
    line: 1,
    severity: "high",
    title: "It greets <b>nobody</b>",
    detail: "Say hello to the world.",
  },
  { path: "README.md", line: 0, severity: "low", title: "The greeting is not documented" },
];

test("findings stand on their lines, and the chosen ones become a goal", async ({ page, belay }) => {
  await openFinishedGoal(page, belay, [fix, claim]);
  await tab(page, "Changes").click();
  await belay.script({ call: "read_file", args: { path: "greeting.txt" } }, { say: JSON.stringify({ findings }) });
  await button(page, "Review these changes").click();

  const review = region(page, "Review");
  await expect(review).toContainText("Every line changed since the start was put before a reviewer.");
  const under = region(page, "greeting.txt").locator(".diff-row[data-kind=added] + .review-finding");
  await expect(under).toContainText("It greets <b>nobody</b>");
  await review.getByText("What was read").click();
  await expect(review).toContainText("read greeting.txt (1–1)");
  await expectAccessible(page);

  await review.getByRole("checkbox", { name: "not documented" }).uncheck();
  await belay.script({ call: "edit_file", args: { path: "greeting.txt", old: "\n", new: "\nworld\n" } }, claim);
  await button(page, "Fix 1 finding as a goal").click();
  await expect(page.getByRole("heading", { name: "Fix a finding of the review: It greets" })).toBeVisible();
  await expect(review).toContainText("greeting.txt has changed since.");
  await expect(review).toContainText("Stale");

  await review.getByRole("link", { name: "transcript" }).click();
  await expect(activity(page)).toContainText("Review part 1 of 1");
});

test("findings join a blocked goal, which keeps its checks, and stay as they were left", async ({ page, belay }) => {
  const blocked = { call: "update_goal", args: { status: "blocked", reason: "No idea." } };
  const id = await openGoal(page, belay, [fix, blocked]);
  await expect(status(page)).toHaveText("Blocked");
  await expectIdle(belay, id);
  await tab(page, "Changes").click();
  await belay.script({ say: JSON.stringify({ findings }) });
  await button(page, "Review these changes").click();
  const review = region(page, "Review");
  await review.getByRole("checkbox", { name: "not documented" }).uncheck();
  await page.reload();
  await belay.script(claim);
  await button(page, "Fix 1 finding within the goal").click();
  await expect(status(page)).toHaveText("Complete");
  const { goal } = await belay.call("GET", `/sessions/${id}`);
  expect([goal?.objective, goal?.checks.length]).toEqual([expect.stringMatching(/^Fix the greeting.*It greets/s), 1]);
  await expect(review.getByRole("checkbox", { name: /It greets.*Given to the agent/ })).not.toBeChecked();
  await expect(review.getByRole("checkbox", { name: "not documented" })).not.toBeChecked();
});

test("a review names what it has not seen, and a reverted change is gone", async ({ page, belay }) => {
  const id = await openChat(page, belay, [fix, { say: "Fixed." }]);
  await expect(status(page)).toHaveText("Chat");
  await expectIdle(belay, id);
  const saved = await belay.call<{ id: string }>("POST", `/sessions/${id}/checkpoints`, { title: "Halfway" });
  belay.write("a.txt", "a\n");
  await belay.script({ say: JSON.stringify({ findings: [] }) });
  await belay.call("POST", `/sessions/${id}/review`, { from: saved.id });
  await expectIdle(belay, id);
  await tab(page, "Changes").click();
  const review = region(page, "Review");
  await expect(review).toContainText(/since “Halfway” was put.*earlier changes, which it has not seen: 1/);
  belay.write("b.txt", "b\n");
  await button(page, "Refresh").click();
  await expect(review).toContainText("Files that have changed since: 1.");

  for (const path of ["a.txt", "b.txt"]) rmSync(join(belay.project, path));
  belay.write("greeting.txt", "helo\n");
  await button(page, "Refresh").click();
  await expect(page.getByRole("heading", { name: "No files changed" })).toBeVisible();
});
