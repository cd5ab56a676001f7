import { expect } from "@playwright/test";
import { activity, button, claim, expectAccessible, fix, openFinishedGoal, region, tab, test } from "./fixtures";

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
  await expect(review).toContainText("Every changed line was put before a reviewer.");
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
