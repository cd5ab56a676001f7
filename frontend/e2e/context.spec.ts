import { realpathSync } from "node:fs";
import { expect, type Page } from "@playwright/test";
import type { Instructions } from "../src/api/types";
import type { Belay, Turn } from "./belay";
import {
  activity,
  button,
  claim,
  expectAccessible,
  nextRequest,
  openChat,
  openGoal,
  region,
  status,
  tab,
  test,
  textbox,
} from "./fixtures";

const card = (page: Page) => region(page, "Instructions");
const warning = (page: Page) => tab(page, "Context").getByRole("img");
const oversized = "A long rule.\n".repeat(6000);

/** Opens a chat that has pinned "Round half up.", and changes the file once its work is over. */
async function drift(page: Page, belay: Belay) {
  belay.write("AGENTS.md", "Round half up.\n");
  const loaded = page.waitForResponse(/\/instructions\?/);
  const id = await openChat(page, belay, [{ say: "Hello." }]);
  await loaded;
  await expect(status(page)).toHaveText("Chat");
  await expect(warning(page)).toBeHidden();
  belay.write("AGENTS.md", "Round half to even.\n");
  await expect(warning(page)).toHaveAccessibleName("(instructions changed)");
  return id;
}

test("drift shows by itself, and reaches the model only once it is confirmed", async ({ page, belay }) => {
  await drift(page, belay);
  await tab(page, "Context").click();
  await expect(card(page)).toContainText(/AGENTS.md changed on disk.*-Round half up.\+Round half to even./);
  await expectAccessible(page);
  expect(await nextRequest(page, belay)).not.toContain("half to even");

  await button(page, "Use this version").click();
  await expect(card(page)).toContainText("revision 2");
  await expect(warning(page)).toBeHidden();
  const request = await nextRequest(page, belay);
  expect(request).toContain("half to even");
  expect(request).not.toContain("half up");

  await page.getByText("Earlier revisions").click();
  await button(page, "Read revision 1").click();
  await page.getByRole("dialog").getByRole("button", { name: "AGENTS.md" }).click();
  await expect(page.getByRole("dialog")).toContainText("Round half up.");
  await button(page, "Close").click();
  await tab(page, "Activity").click();
  await expect(activity(page)).toContainText("You pinned revision 2");
});

test("a change during a review is offered, and never put in the reviewed one's place", async ({ page, belay }) => {
  await drift(page, belay);
  await tab(page, "Context").click();
  await expect(card(page)).toContainText("half to even");
  belay.write("AGENTS.md", "Round down.\n");
  await expect(button(page, "Use this version")).toBeDisabled();
  await expect(card(page)).not.toContainText("Round down.");
  await button(page, "Show the newer change").click();
  await expect(card(page)).toContainText("+Round down.");
  await button(page, "Use this version").click();
  await expect(card(page)).toContainText("revision 2");
});

test("a stale confirmation changes nothing, and shows the newer diff", async ({ page, belay }) => {
  await drift(page, belay);
  await tab(page, "Context").click();
  await page.route("**/instructions/refresh", (route) => {
    belay.write("AGENTS.md", "Round down.\n");
    return route.continue();
  });
  await button(page, "Use this version").click();
  await expect(page.getByRole("alert")).toContainText("Nothing was changed.");
  await expect(card(page)).toContainText(/revision 1.*\+Round down./);
  expect(await nextRequest(page, belay)).toContain("half up");
});

test("a kept change goes quiet, and can still be taken up", async ({ page, belay }) => {
  await drift(page, belay);
  await tab(page, "Context").click();
  await button(page, "Keep pinned").click();
  await expect(card(page)).toContainText("You kept the pinned text.");
  await expect(warning(page)).toBeHidden();
  await button(page, "Review").click();
  await button(page, "Use this version").click();
  await expect(card(page)).toContainText("revision 2");
});

test("another client's confirmation clears the warning", async ({ page, belay }) => {
  const id = await drift(page, belay);
  const { pinned, live } = await belay.call<Instructions>("GET", `/instructions?session=${id}`);
  const review = { expected_fingerprint: pinned?.fingerprint, expected_live_fingerprint: live?.fingerprint };
  await belay.call("POST", `/sessions/${id}/instructions/refresh`, review);
  await expect(warning(page)).toBeHidden();
});

test("a bad file that appears in a session can be ignored", async ({ page, belay }) => {
  await openChat(page, belay, [{ say: "Hello." }]);
  await tab(page, "Context").click();
  await expect(card(page)).toContainText("No instruction files are pinned.");
  belay.write("CLAUDE.md", oversized);
  await expect(page.getByRole("alert")).toContainText(/CLAUDE.md is .* the limit is 64 KiB/);
  await expect(warning(page)).toBeVisible();
  await button(page, "Ignore this file").click();
  await expect(warning(page)).toBeHidden();
});

test("a new goal gets past a bad file, and is offered the project's checks and model", async ({ page, belay }) => {
  belay.write("docs/AGENTS.md", oversized);
  belay.write(".belay/config.toml", 'model = "local:preferred"\nchecks = ["test -f greeting.txt"]\n');
  await belay.serveWithModel();
  await belay.script(claim);
  await page.goto(belay.link(belay.project));
  await expect(page.getByRole("alert")).toContainText("docs/AGENTS.md");
  await button(page, "Ignore this file").click();
  await expect(page.getByRole("checkbox", { name: "test -f greeting.txt" })).toBeChecked();
  await expect(page.getByRole("combobox", { name: "Model" })).toHaveValue("local:scripted");
  await belay.approveAll();
  await page.reload();
  await expect(page.getByRole("combobox", { name: "Model" })).toHaveValue("local:preferred");

  belay.write("CLAUDE.md", oversized);
  await textbox(page, "Objective").fill("Fix the greeting");
  await button(page, "Start goal").click();
  await expect(page.getByRole("alert")).toContainText("CLAUDE.md");
  await button(page, "Ignore this file").click();
  await expect(page.getByRole("alert")).toBeHidden();
  await button(page, "Start goal").click();
  await expect(status(page)).toHaveText("Complete");
});

test("the table says what was sent, and a path says which file wins", async ({ page, belay }) => {
  belay.write("AGENTS.md", "Be brief.\n");
  belay.write("export/AGENTS.md", "Quote <b>every</b> field.\n");
  belay.write("export/csv.txt", "a,b\n");
  belay.write("web/AGENTS.md", "Use tabs.\n");
  await openGoal(page, belay, [{ call: "read_file", args: { path: "export/csv.txt" } }, { hang: "Reading" }]);
  await tab(page, "Context").click();
  await expect(page.getByRole("row", { name: "export/AGENTS.md" })).toContainText("sent in round 1");
  await expect(page.getByRole("row", { name: "web/AGENTS.md" })).toContainText("not needed yet");
  await button(page, "export/AGENTS.md").click();
  await expect(card(page)).toContainText(/It wins over AGENTS.md.*Quote <b>every<\/b> field./);

  await page.getByText("What applies to a path").click();
  await textbox(page, "File or folder").fill("web/app.ts");
  await expect(card(page).getByRole("listitem")).toHaveText([/^web\/AGENTS.mdwins/, /^AGENTS.md/]);
  await expectAccessible(page);
  await textbox(page, "File or folder").fill("../other");
  await expect(page.getByRole("alert")).toContainText("not inside the workspace");
});

test("the last request is read a page at a time, and searched", async ({ page, belay }) => {
  belay.write("AGENTS.md", "Be brief.\n");
  const step = (n: number): Turn => ({ say: `Step ${n}.`, call: "list_files", args: { glob: `${n}*` } });
  await openChat(page, belay, [...Array.from({ length: 30 }, (_, n) => step(n)), { say: "End." }]);
  await expect(activity(page)).toContainText("End.");
  await tab(page, "Context").click();
  await expect(region(page, "What the model receives")).toContainText(/of 128k tokens/);
  await button(page, "Last request").click();
  await page.getByRole("dialog").getByText("System prompt").click();
  await expect(page.getByRole("dialog")).toContainText("Be brief.");
  const messages = region(page, "Messages").getByRole("listitem");
  await expect(messages).toHaveCount(50);
  await expectAccessible(page);
  await button(page, "First").click();
  await expect(messages.first()).toContainText("Tell me about it");
  await textbox(page, "Find in the messages").fill("step 17.");
  await expect(messages).toHaveCount(1);
});

test("a folder is added to a session, and removed again", async ({ page, belay }) => {
  const other = realpathSync(import.meta.dirname);
  await openChat(page, belay, [{ say: "Hello." }]);
  await tab(page, "Context").click();
  const add = async (path: string) => {
    await button(page, "Add folder…").click();
    await textbox(page, "Path").fill(path);
    await button(page, "Use this folder").click();
  };
  await add(belay.project);
  await expect(region(page, "Further folders")).toContainText("in the workspace already");
  await add(other);
  await expect(button(page, `Remove ${other}`)).toBeVisible();
  expect(await nextRequest(page, belay)).toContain(other);
  await button(page, `Remove ${other}`).click();
  await expect(region(page, "Further folders")).not.toContainText(other);
});
