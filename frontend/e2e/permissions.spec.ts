import { expect, type Page } from "@playwright/test";
import type { Setup } from "../src/api/types";
import type { Belay } from "./belay";
import {
  activity,
  button,
  claim,
  combobox,
  expectAccessible,
  fix,
  openChat,
  openGoal,
  openSettings,
  region,
  send,
  shell,
  status,
  test,
  textbox,
} from "./fixtures";

const approval = (page: Page) => region(page, "Approval");
const saved = (belay: Belay) => belay.call<Setup>("GET", "/settings");
const done = { say: "Done." };

test("Always adds the rule that it shows, and Activity and the receipts give the grounds", async ({ page, belay }) => {
  await openChat(page, belay, [shell("mkdir one"), shell("mkdir two"), done], { permissions: "ask" });
  await expect(approval(page)).toContainText(/mkdir one.*The ask mode needs approval/);
  await expect(button(page, "Always in this project")).toHaveAccessibleDescription(/shell\(mkdir \*\)/);
  await expectAccessible(page);
  await button(page, "Always in this project").click();
  await expect(status(page)).toHaveText("Chat");
  await activity(page).getByText("mkdir two").click();
  await expect(activity(page)).toContainText("The rule shell(mkdir *) allows this.");

  await button(page, "More actions").click();
  await page.getByRole("menuitem", { name: "Receipts" }).click();
  await expect(page.getByRole("row", { name: "mkdir one" })).toContainText("You approved this.");
  await expectAccessible(page);
  await button(page, "Close").click();
  await openSettings(page, "Permissions");
  await expect(region(page, "greeter")).toContainText("Allowshell(mkdir *)");
});

test("a secret, a private address and a step that a rule asks about each show what is at stake", async ({
  page,
  belay,
}) => {
  belay.write(".env", "KEY=1");
  belay.settings = ["[permissions]", 'ask = ["get_goal"]'];
  const url = `${belay.modelUrl}/requests`;
  await openChat(page, belay, [
    { call: "read_file", args: { path: ".env" } },
    { call: "web_fetch", args: { url } },
    { call: "get_goal", args: {} },
    done,
  ]);
  await expect(approval(page)).toContainText("Read this?.env");
  await textbox(page, "Reason to deny").fill("It holds keys");
  await page.keyboard.press("Enter");

  await expect(approval(page)).toContainText(`Fetch this address?${url}`);
  await expect(approval(page)).toContainText("private network");
  await button(page, "For this session").click();

  await expect(approval(page)).toContainText(/Read the goal.*The rule get_goal asks/);
  await expect(approval(page).getByRole("button")).toHaveText(["Allow once", "Deny"]);
  await expectAccessible(page);
  await button(page, "Allow once").click();
  await expect(activity(page)).toContainText(`Fetch${url}`);
  expect((await saved(belay)).rules).toHaveLength(1);
});

test("a command that would leave the sandbox is marked, and hides no character", async ({ page, belay }) => {
  await openChat(page, belay, [{ call: "shell", args: { command: "echo a\u202eb", unsandboxed: true } }, done]);
  test.skip(Boolean((await saved(belay)).no_sandbox), "This system has no sandbox to leave.");
  await expect(approval(page)).toContainText("Outside the sandboxecho a\\u{202e}b");
  await expectAccessible(page);
});

test("rules are added, refused, moved and removed, for all projects and for one", async ({ page, belay }) => {
  await openChat(page, belay, [done]);
  await openSettings(page, "Permissions");
  await textbox(page, "New rule").fill("run(make)");
  await page.keyboard.press("Enter");
  await expect(textbox(page, "New rule")).toHaveAccessibleDescription(/is not a permission rule/);
  await textbox(page, "New rule").fill("shell(make *)");
  await page.keyboard.press("Enter");
  await expect(region(page, "greeter")).toContainText("Allowshell(make *)");

  await combobox(page, "Where").selectOption("All projects");
  await combobox(page, "Answer").selectOption("Ask");
  await textbox(page, "New rule").fill("read(secrets/**)");
  await button(page, "Add rule").click();
  await button(page, "Move read(secrets/**)").press("Enter");
  await page.getByRole("menuitem", { name: "To Deny" }).press("Enter");
  await expect(region(page, "All projects")).toContainText("Denyread(secrets/**)");
  await page.getByText("How to write a rule").click();
  await expectAccessible(page);

  await button(page, "Remove shell(make *)").click();
  await expect(region(page, "greeter")).toBeHidden();
  expect((await saved(belay)).rules).toEqual([{ allow: [], ask: [], deny: ["read(secrets/**)"] }]);
});

test("the sandbox's network and folders are saved", async ({ page, belay }) => {
  await belay.serveWithModel();
  await page.goto(belay.link());
  await openSettings(page, "Permissions");
  await page.getByRole("checkbox", { name: "Commands can use the network" }).click();
  await expect.poll(async () => (await saved(belay)).sandbox.network).toBe(false);
  const folder = textbox(page, "Further folders that commands can write to");
  await folder.fill("cache");
  await folder.press("Enter");
  await expect(folder).toHaveAccessibleDescription(/full path/);
  await folder.fill("~/cache");
  await folder.press("Enter");
  await expect(button(page, "Remove ~/cache")).toBeVisible();
  expect((await saved(belay)).sandbox).toEqual({ network: false, writable: ["~/cache"] });
  await expectAccessible(page);
  await button(page, "Remove ~/cache").click();
  await expect.poll(async () => (await saved(belay)).sandbox.writable).toEqual([]);
});

test("the page follows the file, and a save leaves alone what it did not change", async ({ page, belay }) => {
  await belay.serveWithModel();
  await page.goto(belay.link());
  await openSettings(page, "Permissions");
  const network = page.getByRole("checkbox", { name: "Commands can use the network" });
  await expect(network).toBeChecked();
  await belay.call("POST", "/permissions/sandbox", { network: false });
  await page.getByLabel("Further folders that commands can write to").fill("~/cache");
  await button(page, "Add folder").click();
  await expect.poll(async () => (await saved(belay)).sandbox).toEqual({ network: false, writable: ["~/cache"] });

  await expect(network).not.toBeChecked();
  await belay.call("POST", "/permissions/sandbox", { network: true });
  await expect(network).toBeChecked();
});

test("with no sandbox, the choices say that Auto asks", async ({ page, belay }) => {
  await belay.serveWithModel();
  const json = { ...(await saved(belay)), no_sandbox: "This kernel has no Landlock." };
  await page.route("**/api/v1/settings", (route) => route.fulfill({ json }));
  await page.goto(belay.link());
  await expect(page.getByRole("radio", { name: "Auto" })).toHaveAccessibleDescription(
    /asks before commands that no rule allows/,
  );
  await openSettings(page, "Permissions");
  await expect(region(page, "Sandbox")).toContainText(/Not available.*This kernel has no Landlock/);
});

test("a plan becomes a goal through the form, with the whole request", async ({ page, belay }) => {
  const turns = [{ say: "1. Correct the spelling. 2. Run the check." }, { say: "Yes." }, fix, claim];
  await openChat(page, belay, turns, { permissions: "read-only", text: "Plan this\nand keep it short" });
  await expect(button(page, "Turn the plan into a goal…")).toBeVisible();
  await send(page, "Is that safe?");
  await expect(activity(page)).toContainText("Yes.");
  await button(page, "Turn the plan into a goal…").click();
  const offer = page.getByRole("dialog");
  await expect(textbox(page, "Objective")).toHaveValue(/^Plan this\nand keep it short.*Run the check\.$/s);
  await expect(combobox(page, "Plan").getByRole("option")).toHaveCount(2);
  await expect(combobox(page, "Mode for the goal")).toHaveValue("ask");
  await expectAccessible(page);
  await offer.getByRole("checkbox", { name: "npm test" }).uncheck();
  await textbox(page, "Add a check").fill("grep -q hello greeting.txt");
  await combobox(page, "Mode for the goal").selectOption("Full");
  await button(page, "Start goal").click();
  await expect(status(page)).toHaveText("Complete");
  await expect(offer).toBeHidden();
  await expect(combobox(page, "Permissions")).toHaveValue("full");
  await page.getByRole("tab", { name: "Overview" }).click();
  await expect(region(page, "Objective")).toContainText("Correct the spelling.");
  await expect(region(page, "Checks")).toContainText("grep -q hello greeting.txt");
  await expect(region(page, "Checks")).not.toContainText("npm test");
});

for (const [kind, open, last] of [
  ["chat", openChat, done],
  ["goal", openGoal, claim],
] as const) {
  test(`a ${kind} warns of what Git would run later`, async ({ page, belay }) => {
    await open(page, belay, [shell("git init -q . && git config core.fsmonitor ./watcher"), fix, last]);
    test.skip(Boolean((await saved(belay)).no_sandbox), "With no sandbox, the command would wait for approval.");
    await expect(page.getByRole("alert")).toContainText(/before you use the folder.*fsmonitor/s);
    await expectAccessible(page);
  });
}
