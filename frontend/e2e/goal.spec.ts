import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { check } from "./belay";
import {
  activity,
  button,
  claim,
  expectAccessible,
  fix,
  openChat,
  openGoal,
  region,
  status,
  test,
  textbox,
} from "./fixtures";

test("an edit is allowed and a command is denied with a reason", async ({ page, belay }) => {
  const command = { call: "shell", args: { command: "touch unwanted" } };
  await openGoal(page, belay, [fix, command, claim], { permissions: "ask" });
  await expect(region(page, "Approval")).toContainText(/-helo\+hello.*write\(\*\*\)/);
  await expect(region(page, "Needs you")).toContainText("Fix the greeting");
  await expectAccessible(page);
  await button(page, "Allow once").click();

  await expect(region(page, "Approval")).toContainText(/touch unwanted.*shell\(touch unwanted\)/);
  await textbox(page, "Reason to deny").fill("No stray files");
  await button(page, "Deny").click();
  await expect(status(page)).toHaveText("Complete");
  expect(await belay.modelRequests()).toContain("No stray files");
  expect(existsSync(join(belay.project, "unwanted"))).toBe(false);
});

test("a goal is paused, edited, resumed in another mode and cleared, and its session deleted", async ({
  page,
  belay,
}) => {
  await openGoal(page, belay, [{ hang: "Looking around" }, { hang: "Looking again" }]);
  await expect(region(page, "Latest from the agent")).toContainText("Looking around");
  await button(page, "Pause").click();
  await expect(page.getByText("You paused it.")).toBeVisible();
  await expect(button(page, "Resume")).toBeFocused();

  await button(page, "Edit").click();
  await textbox(page, "Objective").fill("Greet in French");
  await button(page, "Save").click();
  await expect(region(page, "Objective")).toContainText("Greet in French");

  await page.getByRole("combobox", { name: "Permissions" }).selectOption("Plan (read-only)");
  await button(page, "Resume").click();
  await expect(region(page, "Latest from the agent")).toContainText("Looking again");
  await expect(page.getByText("· Plan (read-only)")).toBeVisible();

  await button(page, "More actions").click();
  await page.getByRole("menuitem", { name: "Clear goal" }).click();
  await button(page, "Clear goal").click();
  await expect(activity(page)).toContainText(/Goal set.*Goal paused.*Goal edited.*Goal resumed.*Goal cleared/s);

  await button(page, "More actions").click();
  await page.getByRole("menuitem", { name: "Delete session", exact: true }).click();
  await button(page, "Delete session").click();
  await expect(page.getByText("Your goals and chats will be listed here.")).toBeVisible();
});

test("a stale edit keeps the user's text and the other client's change", async ({ page, belay }) => {
  const id = await openGoal(page, belay, [{ hang: "Looking around" }]);
  await button(page, "Edit").click();
  await textbox(page, "Objective").fill("Greet in French");
  await belay.call("PATCH", `/sessions/${id}/goal`, { rounds: 7 });
  await button(page, "Save").click();
  await expect(page.getByRole("dialog")).toContainText("The goal changed while you were editing.");
  await button(page, "Save").click();
  await expect(region(page, "Objective")).toContainText("Greet in French");
  await expect(page.getByText("Round 1 of 7")).toBeVisible();
});

test("after kill -9 the goal is interrupted, and resumes", async ({ page, belay }) => {
  await openGoal(page, belay, [fix, { hang: "Nearly there" }, claim]);
  await expect(page.getByText("Nearly there")).toBeVisible();
  await textbox(page, "Message").fill("Half a thought");
  await belay.crash();
  const outage = page.getByRole("alert").filter({ hasText: "This page reconnects by itself" });
  await expect(outage).toContainText("Belay is not answering.");

  await belay.serveWithModel();
  await expect(page.getByRole("heading", { name: "Open Belay from its link" })).toBeVisible();
  await page.goto(belay.link());
  await page.getByRole("link", { name: "Fix the greeting" }).click();
  await expect(status(page)).toHaveText("Interrupted");
  await expect(textbox(page, "Message")).toHaveValue("Half a thought");
  await button(page, "Resume").click();
  await expect(status(page)).toHaveText("Complete");
});

test("answering an approval that outlived its process continues the work", async ({ page, belay }) => {
  await openGoal(page, belay, [fix, claim], { permissions: "ask" });
  await expect(status(page)).toHaveText("Needs you");
  await belay.crash();
  await belay.serveWithModel();
  await page.goto(belay.link());
  await page.getByRole("link", { name: "Fix the greeting" }).click();
  await expect(button(page, "Resume")).toBeVisible();
  await button(page, "For this session").click();
  await expect(status(page)).toHaveText("Complete");
});

test("checks that the agent proposes count once they are confirmed", async ({ page, belay }) => {
  const propose = { call: "create_goal", args: { objective: "Fix the greeting", checks: [check] } };
  await openChat(page, belay, [propose, { hang: "Starting" }]);
  await page.getByRole("tab", { name: "Overview" }).click();
  await expect(region(page, "Checks")).toContainText("no checks");
  await button(page, "Confirm").click();
  await expect(region(page, "Checks")).toContainText(check);
  await expect(button(page, "Confirm")).toBeHidden();
});

test("a chat is given a goal, which the agent reports as blocked", async ({ page, belay }) => {
  const block = { call: "update_goal", args: { status: "blocked", reason: "I need the style guide." } };
  await openChat(page, belay, [{ say: "It greets." }, block]);
  await expect(status(page)).toHaveText("Chat");
  await button(page, "Set a goal").click();
  await textbox(page, "Objective").fill("Fix the greeting");
  await button(page, "Start goal").click();
  await expect(status(page)).toHaveText("Blocked");
  await expect(page.getByRole("alert")).toContainText("I need the style guide.");
});
