import { execFileSync } from "node:child_process";
import { existsSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import type { Removal } from "../src/api/types";
import type { Turn } from "./belay";
import {
  activity,
  button,
  claim,
  expectAccessible,
  expectIdle,
  fix,
  openFinishedGoal,
  openGoal,
  region,
  status,
  tab,
  test,
  textbox,
} from "./fixtures";

const addNotes: Turn = { call: "write_file", args: { path: "notes.txt", content: "Spelling fixed.\n" } };
const dialog = (page: Page) => page.getByRole("dialog");
const node = (page: Page, title: string) =>
  region(page, "Checkpoints").getByRole("button", { name: new RegExp(`^${title}`) });

test("a checkpoint is saved, compared with now, and forked with a new objective", async ({ page, belay }) => {
  await openFinishedGoal(page, belay, [fix, claim]);
  await tab(page, "Context").click();
  await button(page, "Save now").click();
  await textbox(page, "Title").fill("Spelled right");
  await textbox(page, "Summary").fill("Only the spelling so far.");
  await button(page, "Save checkpoint").click();
  await expect(node(page, "Spelled right")).toHaveAttribute("aria-expanded", "true");

  belay.write("greeting.txt", "hello there\n");
  await button(page, "Compare").click();
  await expect(page.getByRole("row", { name: "Summary differs" })).toContainText("Only the spelling so far.");
  await region(page, "greeting.txt").scrollIntoViewIfNeeded();
  await expect(region(page, "greeting.txt")).toContainText("hello there");
  await expectAccessible(page);
  await button(page, "Close").click();

  await button(page, "Fork: Spelled right").click();
  await page.getByRole("radio", { name: "A new objective" }).check();
  await textbox(page, "Objective").fill("Greet in French");
  await page.getByRole("radio", { name: "Full" }).check();
  await dialog(page).getByRole("button", { name: "Fork" }).click();
  await expect(page.getByRole("heading", { name: "Greet in French" })).toBeVisible();
  await expect(page.getByRole("main")).toBeFocused();
  await expect(page.getByText(/inherits the whole conversation.*Not inherited: approvals/)).toBeVisible();

  await page.getByText("Forked from “Spelled right”").getByRole("link").click();
  await expect(region(page, "Checkpoints").getByRole("link")).toHaveText(/Greet in French.*fork · paused/);
  await tab(page, "Activity").click();
  await expect(activity(page)).toContainText("Checkpoint saved: Spelled right");
});

test("a restore spares the user's file, shows a newer preview and is undone", async ({ page, belay }) => {
  await openFinishedGoal(page, belay, [fix, addNotes, claim]);
  await tab(page, "Context").click();
  belay.write("mine.txt", "my own\n");
  await button(page, "Restore: Start").click();
  const file = (name: string) => dialog(page).getByRole("checkbox", { name });
  await expect(file("mine.txt")).toHaveAccessibleName(/changed by others keep/);
  await expectAccessible(page);
  await file("All files").check();
  await expect(file("mine.txt")).toHaveAccessibleName(/changed by others delete/);
  await file("All files").uncheck();
  await expect(button(page, "Restore 0 files")).toBeDisabled();
  await file("All files").check();
  await file("mine.txt").uncheck();

  belay.write("greeting.txt", "hello, world\n");
  await button(page, "Restore 2 files").click();
  await expect(dialog(page).getByRole("alert")).toContainText("This is the new preview.");
  await expect(file("greeting.txt")).toHaveAccessibleName(/changed by others/);
  await file("greeting.txt").check();
  await button(page, "Restore 2 files").click();
  await expect(dialog(page)).toContainText("1 file written, 1 deleted");
  expect([belay.read("greeting.txt"), belay.read("mine.txt")]).toEqual(["helo\n", "my own\n"]);
  expect(existsSync(join(belay.project, "notes.txt"))).toBe(false);

  await button(page, "Undo").click();
  await expect(dialog(page)).toContainText("Undone.");
  expect([belay.read("greeting.txt"), belay.read("notes.txt")]).toEqual(["hello, world\n", "Spelling fixed.\n"]);
});

test("a restore brings back an ignored file and a branch, and says what was too large", async ({ page, belay }) => {
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@example.com", ...args], { cwd: belay.project });
  belay.write(".gitignore", "*.local\n");
  git("init", "-q");
  git("add", ".");
  git("commit", "-qm", "First");
  git("branch", "idea");
  belay.write("settings.local", "mine\n");
  belay.write("huge.local", "");
  truncateSync(join(belay.project, "huge.local"), 300 << 20);
  const destroy: Turn = { call: "shell", args: { command: "git clean -fdx && git branch -D idea" } };
  await openFinishedGoal(page, belay, [destroy, fix, claim]);
  await expect(page.getByText("too large for Belay to have kept.")).toBeVisible();
  await tab(page, "Context").click();
  await button(page, "Restore: Start").click();
  await expect(dialog(page).getByRole("checkbox", { name: /bring back the branch idea/ })).toBeChecked();
  await expect(dialog(page)).toContainText("Missing, and not kept by Belay:huge.local");
  await expectAccessible(page);
  await button(page, "Restore 2 files and Git").click();
  await expect(dialog(page)).toContainText("2 files written, Git put back");
  expect([belay.read("settings.local"), `${git("branch", "--list", "idea")}`]).toEqual(["mine\n", "  idea\n"]);

  await button(page, "Undo").click();
  await expect(dialog(page)).toContainText("Undone.");
  expect(`${git("branch", "--list", "idea")}`).toBe("");
});

test("resuming from the start offers its files, and records their restoring in the new session", async ({
  page,
  belay,
}) => {
  await openFinishedGoal(page, belay, [fix, claim]);
  await tab(page, "Context").click();
  await button(page, "Resume: Start").click();
  await dialog(page).getByRole("button", { name: "Resume" }).click();
  await expect(page.getByText("1 file differs from the checkpoint.")).toBeVisible();
  expect(belay.read("greeting.txt")).toBe("hello\n");

  await button(page, "Restore files").click();
  await button(page, "Restore 1 file").click();
  await button(page, "Close").click();
  expect(belay.read("greeting.txt")).toBe("helo\n");
  await expect(button(page, "Restore files")).toBeHidden();
  await tab(page, "Activity").click();
  await expect(activity(page)).toContainText("you changed greeting.txt");
});

test("a second goal runs in a worktree, which is applied around a conflict and removed", async ({ page, belay }) => {
  const first = await openGoal(page, belay, [{ hang: "Looking around" }, fix, addNotes, claim], { objective: "Look" });
  await expect(page.getByText("Looking around")).toBeVisible();
  await page.goto(belay.link(belay.project));
  await expect(page.getByRole("checkbox", { name: "Work in a worktree" })).toBeChecked();
  await textbox(page, "Objective").fill("Fix the greeting");
  await page.getByRole("radio", { name: "Auto" }).check();
  await button(page, "Start goal").click();
  await expect(status(page)).toHaveText("Complete");
  await expectIdle(belay, page.url().split("/").at(-1) ?? "");
  expect(belay.read("greeting.txt")).toBe("helo\n");

  belay.write("greeting.txt", "hi\n");
  await button(page, "Apply to my folder").click();
  await expect(dialog(page)).toContainText(/1 file conflicts.*greeting.txt.*changed on both sides.*hi.*hello/s);
  await button(page, "Apply 1 file").click();
  await expect(dialog(page).getByRole("alert")).toContainText("An agent is working in this folder.");
  await belay.call("POST", `/sessions/${first}/goal/pause`, {});
  await expectIdle(belay, first);
  await button(page, "Apply 1 file").click();
  await expect(dialog(page)).toContainText("1 file written");
  expect([belay.read("greeting.txt"), belay.read("notes.txt")]).toEqual(["hi\n", "Spelling fixed.\n"]);
  await button(page, "Undo").click();
  await expect(dialog(page)).toContainText("Undone.");
  expect(existsSync(join(belay.project, "notes.txt"))).toBe(false);
  await button(page, "Close").click();

  await button(page, "Remove worktree").click();
  await expect(dialog(page)).toContainText("Nothing else is lost.");
  const second = page.url().split("/").at(-1);
  const { workspace: copy } = await belay.call<Removal>("GET", `/sessions/${second}/worktree/removal`);
  writeFileSync(join(copy, ".gitignore"), "*.csv\n");
  writeFileSync(join(copy, "results.csv"), "1\n");
  await dialog(page).getByRole("button", { name: "Remove worktree" }).click();
  await expect(dialog(page).getByRole("listitem")).toHaveText(/results.csv/);
  expect(existsSync(join(copy, "results.csv"))).toBe(true);
  await expectAccessible(page);
  await button(page, "Remove and lose 1 item").click();
  await expect(page.getByText("Its worktree was removed.")).toBeVisible();
  await expect(textbox(page, "Message")).toBeHidden();
  await tab(page, "Context").click();
  await expect(button(page, "Fork: Start")).toBeVisible();
  await expect(region(page, "Instructions")).toContainText(/pinned|instruction/i);
  await expect(button(page, "Resume: Start")).toBeHidden();
  await expect(page.getByRole("alert")).toHaveCount(0);
});
