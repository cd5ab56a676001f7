import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import type { Belay } from "./belay";
import {
  activity,
  button,
  combobox,
  expectAccessible,
  hookFile,
  openChat,
  openGoal,
  openSettings,
  region,
  send,
  shell,
  status,
  tab,
  test,
  textbox,
} from "./fixtures";

const done = { say: "Done." };
const dialog = (page: Page) => page.getByRole("dialog");
const entry = (page: Page, text: string) => page.getByRole("main").getByRole("listitem").filter({ hasText: text });
const notes = (...args: string[]) => ({
  command: process.execPath,
  args: [join(import.meta.dirname, "notes-server.mjs"), ...args],
});
const servers = (mcpServers: object) => JSON.stringify({ mcpServers });
const skill = (description: string) => `---\nname: release\ndescription: ${description}\n---\nTag it.`;

async function decide(page: Page, action: string, name: string) {
  await button(page, `${action} ${name}`).click();
  await button(page, action).click();
  await expect(dialog(page)).toBeHidden();
}

async function openSection(page: Page, belay: Belay, section: string) {
  await openChat(page, belay, [done]);
  await expect(status(page)).toHaveText("Chat");
  await openSettings(page, section);
  await expect(combobox(page, "Project")).toHaveValue(belay.project);
}

test("the sections say where things go when there are none", async ({ page, belay }) => {
  await belay.serveWithModel();
  await page.goto(belay.link());
  await openSettings(page, "Hooks");
  await expect(region(page, "Hooks")).toContainText(/hooks\.json.*No hooks/);
  await openSettings(page, "Skills");
  await expect(region(page, "Skills")).toContainText(/SKILL\.md.*No skills/);
  await openSettings(page, "MCP servers");
  await expect(region(page, "MCP servers")).toContainText(/mcp\.json.*No servers/);
  await page.goto(`${belay.url}/#/settings/hooks?${new URLSearchParams({ project: join(belay.home, "gone") })}`);
  await expect(page.getByRole("alert")).toContainText("gone");
});

test("the new-goal form leads to what waits, and an approval covers only what was shown", async ({ page, belay }) => {
  belay.write(".belay/config.toml", 'model = "local:preferred"\n[worktree]\nsetup = "npm ci"\n');
  belay.write(".belay/hooks.json", hookFile("PreToolUse", "sh ./guard.sh", "Bash"));
  belay.write("guard.sh", "true");
  await belay.serveWithModel();
  await page.goto(belay.link(belay.project));
  await textbox(page, "Objective").fill("Fix the greeting");
  await expect(page.getByText("This project brings 1 hook and 2 settings")).toBeVisible();
  await expectAccessible(page);
  await button(page, "Review what the project brings").click();
  await expect(page.getByText("3 waiting for your approval.")).toBeVisible();
  await expectAccessible(page);

  await button(page, "Approve PreToolUse").click();
  await expect(dialog(page)).toContainText(/sh \.\/guard\.sh.*MatcherBash.*Scripts coveredguard\.sh/);
  belay.write(".belay/hooks.json", hookFile("PreToolUse", "sh ./guard.sh --loud", "Bash"));
  await button(page, "Approve").click();
  await expect(dialog(page)).toContainText(/It changed while you were looking.*--loud/);
  await expectAccessible(page);
  await button(page, "Approve").click();
  await expect(button(page, "Revoke PreToolUse")).toBeFocused();

  await decide(page, "Approve", "Preferred model");
  await decide(page, "Approve", "Worktree setup");
  await expect(page.getByText("Nothing is waiting")).toBeVisible();
  await page.goBack();
  await expect(combobox(page, "Model")).toHaveValue("local:preferred");
  await expect(textbox(page, "Objective")).toHaveValue("Fix the greeting");
  await expect(page.getByText("This project brings")).toBeHidden();
});

test("a session mentions what waits until the user puts it off", async ({ page, belay }) => {
  belay.write(".mcp.json", servers({ notes: notes() }));
  await openChat(page, belay, [done]);
  await button(page, "Review what the project brings").click();
  await expect(entry(page, "notes")).toContainText("Needs approval");
  await page.goBack();
  await expect(button(page, "Later")).toBeVisible();
  await expectAccessible(page);
  await button(page, "Later").click();
  await expect(page.getByText("This project brings")).toBeHidden();
});

test("another agent's hook is imported, seen at work, and revoked", async ({ page, belay }) => {
  belay.write(".claude/settings.json", hookFile("PostToolUse", "echo '<i>Too loud</i>' >&2; exit 2", "Bash"));
  belay.write(".codex/hooks.json", "{ broken");
  belay.write(".belay/hooks.json", hookFile("Notification", "true"));
  belay.writeOwn("hooks.json", hookFile("PreToolUse", "echo Oops >&2; exit 1"));
  await openSection(page, belay, "Hooks");
  await expect(page.getByRole("alert")).toContainText(".codex/hooks.json");
  await expect(entry(page, "Oops")).toContainText(/In use.*Yours/);
  await expect(entry(page, "Notification")).toContainText("Cannot be used");
  await expect(entry(page, "Too loud")).toContainText("Needs approval");
  await expectAccessible(page);
  await decide(page, "Import", "PostToolUse");

  await belay.script(shell("echo hi"), done);
  await page.getByRole("link", { name: "Tell me about it" }).click();
  await combobox(page, "Permissions").selectOption("Full");
  await send(page, "Say hi");
  await button(page, "Allow once").click(); // its guard has failed
  await activity(page).getByText("The PreToolUse hook").click();
  await expect(activity(page)).toContainText(/Failure.*Oops.*Took/s);
  await activity(page).getByText("The PostToolUse hook").click();
  await expect(activity(page)).toContainText(/Told the agent.*<i>Too loud<\/i>/);
  await expectAccessible(page);

  await openSettings(page, "Hooks");
  await decide(page, "Revoke", "PostToolUse");
  await expect(entry(page, "Too loud")).toContainText("Needs approval");
});

test("a goal that a hook has stopped says so, and leads to the hooks", async ({ page, belay }) => {
  belay.writeOwn("hooks.json", hookFile("UserPromptSubmit", "echo Not on a Friday. >&2; exit 2"));
  await openGoal(page, belay, []);
  await expect(page.getByText(/Stopped by a hook.*Not on a Friday/)).toBeVisible();
  await expectAccessible(page);
  await button(page, "Show the hooks").click();
  await expect(combobox(page, "Project")).toHaveValue(belay.project);
});

test("skills are listed with why some are not used, and a use is labelled", async ({ page, belay }) => {
  belay.write(".belay/skills/release/SKILL.md", skill("Cuts a release."));
  belay.write(".claude/skills/release/SKILL.md", skill("The older way."));
  belay.write(".agents/skills/bare/SKILL.md", "No front matter.");
  await openChat(page, belay, [{ call: "skill", args: { name: "release" } }, done]);
  await expect(activity(page)).toContainText("Use a skillrelease");
  await openSettings(page, "Skills");
  await expect(entry(page, "Cuts a release.")).toContainText(/In use.*\/release.*From the project/);
  await expect(entry(page, "The older way.")).toContainText(/Not used.*shadowed by/);
  await expect(entry(page, "skills/bare")).toContainText(/Not used.*front matter/);
  await expectAccessible(page);
  await combobox(page, "Project").selectOption("");
  await expect(region(page, "Skills")).toContainText("No skills");
});

test("servers are approved, started and watched until they are ready or have failed", async ({ page, belay }) => {
  belay.write(
    ".mcp.json",
    servers({ notes: { ...notes("gate"), env: { LEVEL: "3" } }, broken: { command: "no-such-program" } }),
  );
  await openSection(page, belay, "MCP servers");
  belay.writeOwn("mcp.json", servers({ notes: { command: "older-notes", env: { TOKEN: "hush" } } }));
  await button(page, "Approve notes").click();
  await expect(dialog(page)).toContainText(/notes-server\.mjs.*LEVEL=3/);
  await button(page, "Approve").click();
  await expect(entry(page, "older-notes")).toContainText("Shadowed");
  await expect(page.getByText("hush")).toBeHidden();
  await decide(page, "Approve", "broken");

  await button(page, "Start and test").click();
  await expect(entry(page, "LEVEL=3")).toContainText("Starting");
  await expect(entry(page, "no-such-program")).toContainText("Failed");
  belay.write("gate", "");
  await expect(entry(page, "LEVEL=3")).toContainText("Ready");
  await page.getByText("1 tool").click();
  await expect(entry(page, "LEVEL=3")).toContainText("add_note");
  await expectAccessible(page);
});

test("a call to a server shows its arguments first, and its result as text", async ({ page, belay }) => {
  belay.writeOwn("mcp.json", servers({ notes: notes() }));
  await belay.serveWithModel();
  await belay.call("POST", "/extensions/servers", { workspace: belay.project });
  await belay.script({ call: "mcp__notes__add_note", args: { text: "milk" } }, done);
  await belay.call("POST", "/sessions", { workspace: belay.project, text: "Note it", permissions: "ask" });
  await page.goto(belay.link());
  await page.getByRole("link", { name: "Note it" }).click();
  await expect(region(page, "Approval")).toContainText(/add note \(notes\).*"text": "milk"/s);
  await expectAccessible(page);
  await button(page, "Allow once").click();
  await activity(page).locator("summary", { hasText: "add note (notes)" }).click();
  await expect(activity(page)).toContainText("Noted <b>milk</b>");
  await expect(activity(page)).not.toContainText("mcp__");
  await expectAccessible(page);
});

test("instructions for another agent are offered once, and the Context tab says what is unused", async ({
  page,
  belay,
}) => {
  belay.write("../.codex/AGENTS.md", "Be brief.");
  belay.write(".cursorrules", "Be long.");
  await openChat(page, belay, [done]);
  const session = page.url();
  await page.goto(belay.link(belay.project));
  await button(page, "Do not use the instructions for Codex").click();
  await expect(button(page, "Use the instructions for Codex")).toBeHidden();
  await page.goto(session);
  await tab(page, "Context").click();
  await expect(region(page, "Your setup")).toContainText(/Codex are not used.*\.cursorrules/);
  await button(page, "Use the instructions for Codex").click();
  await expect(region(page, "Instructions")).toContainText("+Be brief.");
});
