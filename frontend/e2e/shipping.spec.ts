import { chmodSync, existsSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import {
  button,
  claim,
  expectAccessible,
  fix,
  openFinishedGoal,
  region,
  shell,
  status,
  tab,
  test,
  textbox,
} from "./fixtures";

const dialog = (page: Page) => page.getByRole("dialog");
const confirm = (page: Page, name: string) => dialog(page).getByRole("button", { name, exact: true });

test("a goal is shipped with the user's message and pushed, once its hook is decided on", async ({ page, belay }) => {
  belay.write("hooks/pre-commit", "#!/bin/sh\n");
  chmodSync(join(belay.project, "hooks/pre-commit"), 0o755);
  belay.commit();
  const remote = join(belay.scratch, "remote.git");
  belay.git("init", "-q", "--bare", remote);
  belay.git("remote", "add", "origin", remote);
  belay.git("config", "core.hooksPath", "hooks");
  const opened = join(belay.scratch, "opened");
  const hook = shell("echo exit 1 >> hooks/pre-commit");
  await openFinishedGoal(page, belay, [fix, hook, claim], { worktree: true });
  await button(page, "Ship").click();
  await expect(dialog(page)).toContainText(/2 files changed.*hooks\/pre-commit/);
  await expect(confirm(page, "Ship")).toBeDisabled();
  await expectAccessible(page);
  await textbox(page, "Branch").fill("spelling");
  await textbox(page, "Commit message").fill("Spell hello right");
  await page.getByRole("radio", { name: "Skip the hooks" }).check();
  await page.getByRole("checkbox", { name: "Push the branch" }).check();
  await confirm(page, "Ship and push").click();
  await expect(dialog(page)).toContainText(/Shipped.*spelling.*Proven.*Pushed\./);
  expect(belay.git("--git-dir", remote, "log", "-1", "--format=%s", "spelling")).toBe("Spell hello right");
  expect(belay.read("greeting.txt")).toBe("helo\n");
  await button(page, "Close").click();
  await expect(region(page, "Branch")).toContainText("on top of main");

  const editor = JSON.stringify(["sh", "-c", 'cp "$1" "$0"', opened]);
  belay.writeOwn("config.toml", `editor = ${editor}\n${readFileSync(belay.configFile, "utf8")}`);
  await tab(page, "Changes").click();
  await region(page, "greeting.txt").getByRole("button", { name: "Open in editor" }).click();
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await region(page, "greeting.txt").getByRole("button", { name: "Copy path" }).click();
  await expect.poll(() => existsSync(opened) && readFileSync(opened, "utf8")).toBe("hello\n");
  expect(readFileSync(await page.evaluate(() => navigator.clipboard.readText()), "utf8")).toBe("hello\n");
});

test("a conflict with the base shows both sides, and is given to the agent", async ({ page, belay }) => {
  belay.commit();
  await openFinishedGoal(page, belay, [fix, claim, shell("echo hi, hello > greeting.txt"), claim], { worktree: true });
  belay.write("greeting.txt", "hi\n");
  belay.commit();
  await button(page, "Ship").click();
  await expect(region(page, "greeting.txt")).toContainText(/In main, at line 1hi.*The agent’shello/s);
  await button(page, "Give it to the agent").click();
  await expect(region(page, "Objective")).toContainText("the two conflict in: greeting.txt");
  await expect(status(page)).toHaveText("Complete");
});

test("a removed worktree is applied to a folder that has moved, with a conflict settled", async ({ page, belay }) => {
  await openFinishedGoal(page, belay, [fix, claim], { worktree: true });
  await page.goto(`${belay.url}/#/settings/storage`);
  await region(page, "Worktrees").getByRole("button", { name: "Remove" }).click();
  await button(page, "Remove worktree").click();
  await expect(region(page, "Worktrees")).toContainText("No session has");
  await page.goBack();

  belay.write("greeting.txt", "hi\n");
  renameSync(belay.project, join(belay.home, "moved"));
  await button(page, "Apply to my folder").click();
  await button(page, "Find the folder…").click();
  await textbox(page, "Path").fill(join(belay.home, "moved"));
  await button(page, "Use this folder").click();
  await page.getByRole("radio", { name: "Both, with markers" }).check();
  await button(page, "Apply 1 file").click();
  await expect(dialog(page)).toContainText("1 file written");
  expect(belay.read("../moved/greeting.txt")).toMatch(/^<{7}.*\nhi\n.*hello\n>{7}/s);
});

test("attempts stand side by side, and the user takes the one that is not recommended", async ({ page, belay }) => {
  belay.settings = ["[examiner]", "enabled = false"];
  await belay.serveWithModel();
  // The attempts ask in either order, so each gets all its work in one answer.
  const attempt = (content: string) => ({
    calls: [
      { call: "write_file", args: { path: "greeting.txt", content } },
      { call: "update_goal", args: { status: "complete" } },
    ],
  });
  await belay.script(attempt("hello\n"), attempt("hello\nand more\n"));
  await page.goto(belay.link(belay.project));
  await textbox(page, "Objective").fill("Fix the greeting");
  await page.getByRole("radio", { name: "Auto" }).check();
  await page.getByRole("combobox", { name: "Attempts" }).selectOption("2");
  await button(page, "Start 2 attempts").click();
  const card = (size: string) => page.getByRole("region", { name: /^Attempt/ }).filter({ hasText: size });
  await expect(card("+1")).toContainText("RecommendedTaken");
  await expectAccessible(page);
  await card("+2").getByRole("button", { name: "Diff" }).click();
  await expect(region(page, "greeting.txt")).toContainText("and more");
  await button(page, "Close").click();
  await button(page, "Take").click();
  await button(page, "Take it").click();
  await expect(card("+2")).toContainText("Taken");
  await card("+2").getByRole("button", { name: "Open" }).click();
  await expect(page.getByRole("link", { name: /Attempt . of 2, taken/ })).toBeVisible();
});
