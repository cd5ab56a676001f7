import { expect, type Page } from "@playwright/test";
import type { Backlog, BacklogList } from "../src/api/types";
import type { Belay, Turn } from "./belay";
import { button, claim, combobox, expectAccessible, fix, region, shell, test, textbox } from "./fixtures";

const rows = (page: Page) => page.getByRole("list", { name: "Goals" }).getByRole("listitem");
const row = (page: Page, name: string) => page.getByRole("listitem", { name, exact: true });
const confirm = (page: Page, name: string) => page.getByRole("dialog").getByRole("button", { name, exact: true });

async function serve(belay: Belay, ...turns: Turn[]) {
  belay.settings = ["[examiner]", "enabled = false"];
  belay.commit();
  await belay.serveWithModel();
  await belay.script(...turns);
}

test("goals are added, edited, reordered and removed, and a run is begun and stopped", async ({ page, belay }) => {
  await serve(belay, { hang: "Looking around" });
  await page.goto(belay.link(belay.project));
  await textbox(page, "Objective").fill("First");
  await button(page, "Add to backlog").click();
  await expect(rows(page)).toHaveText([/Queued.*First/]);

  await page.keyboard.press("a");
  await page.getByRole("radio", { name: "A list" }).check();
  const buffer = Buffer.from("- [ ] Second\n- [x] Done already\n- Third\n");
  await page.locator("[type=file]").setInputFiles({ name: "TODO.md", mimeType: "text/markdown", buffer });
  await expect(textbox(page, "Markdown list")).toHaveValue(/Second/);
  await button(page, "Add to backlog").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Shift+ArrowDown");
  await expect(rows(page)).toHaveText([/Second/, /First/, /Third/]);
  await expect(row(page, "First")).toBeFocused();
  await page.keyboard.press("e");
  await textbox(page, "Objective").fill("Later");
  await combobox(page, "After").selectOption("Second");
  await button(page, "Save").click();
  await expect(row(page, "Later")).toBeFocused();
  await expect(row(page, "Later")).toContainText(/Held.*after “Second”/);
  await page.keyboard.press("j");
  await page.keyboard.press("x");
  await confirm(page, "Remove").click();
  await expect(row(page, "Later")).toBeFocused();

  await page.keyboard.press("g");
  await page.getByRole("radio", { name: "Auto" }).check();
  await confirm(page, "Run").click();
  await expect(rows(page)).toHaveText([/Running.*Second/, /Held/]);
  await button(page, "Stop").click();
  await expect(rows(page)).toHaveText([/Paused.*Second/, /Held/]);
});

test("a night's work is the first thing seen, and is reviewed, sent back, discarded and tidied", async ({
  page,
  belay,
}) => {
  const blocked: Turn = { call: "update_goal", args: { status: "blocked", reason: "I need the key." } };
  await serve(belay, fix, claim, shell("echo salut > greeting.txt"), claim, blocked);
  const workspace = belay.project;
  for (const [objective, check] of [
    ["Spell it", "grep hello greeting.txt"],
    ["Say it in French", "grep salut greeting.txt"],
    ["Sign it", "test -f signed"],
  ]) {
    await belay.call("POST", "/backlog/items", { workspace, objective, checks: [check] });
  }
  await belay.call("POST", "/backlog/run", { workspace, permissions: "auto", parallel: 1 });
  await expect.poll(async () => (await belay.call<BacklogList>("GET", "/backlogs")).backlogs[0]?.running).toBe(false);

  await page.goto(belay.link());
  await expect(rows(page)).toHaveText([/Proven.*belay\/spell-it.*1 file \+1 −1/, /Clashes/, /Blocked.*I need the key/]);
  await expect(region(page, "Together")).toContainText(/1 branch can land.*“Say it in French” clashes with “Spell it”/);
  await expectAccessible(page);
  await page.keyboard.press("j");
  await page.keyboard.press("Enter");
  await expect(region(page, "greeting.txt")).toContainText("hello");
  await confirm(page, "Ship").click();
  await expect(textbox(page, "Commit message")).toHaveValue(/^Spell it/);
  await confirm(page, "Ship").click();
  await expect(page.getByRole("dialog")).toContainText(/Shipped.*Proven/);
  await button(page, "Close").click();

  await expect(row(page, "Spell it")).toBeFocused();
  await page.keyboard.press("j");
  await page.keyboard.press("d");
  await confirm(page, "Discard").click();
  await expect(row(page, "Sign it")).toBeFocused();
  expect(belay.git("branch", "--list", "belay/say*")).toBe("");
  await expect(region(page, "Together")).toHaveText(/^1 branch can land on main. Copy the merge commands$/);

  await belay.script(shell("touch signed"), claim);
  await page.keyboard.press("b");
  await textbox(page, "Note").fill("No key is needed.");
  await page.getByText("The backlog then runs in Ask").click();
  await page.getByRole("radio", { name: "Auto" }).check();
  await button(page, "Send back and run").click();
  await expect(region(page, "Together")).toContainText("2 branches can land together on main.");
  expect(await belay.modelRequests()).toContain("No key is needed.");

  const { items } = await belay.call<Backlog>("GET", `/backlog?${new URLSearchParams({ workspace })}`);
  belay.git("merge", "-q", items[0]?.branch ?? "");
  await page.reload();
  await button(page, "Tidy away 1 landed").click();
  await expect(rows(page)).toHaveText([/Sign it/]);
  await page.goto("about:blank");
  await page.goto(belay.link());
  await expect(page.getByRole("heading", { name: "New goal" })).toBeVisible();
});

test("the sidebar narrows to a project, and a schedule runs its backlog", async ({ page, belay }) => {
  await serve(belay, { say: "Hello." }, fix, claim);
  await belay.call("POST", "/sessions", { workspace: belay.home, text: "Elsewhere" });
  await belay.call("POST", "/backlog/items", { workspace: belay.project, objective: "Spell it" });
  await belay.call("PATCH", "/settings", { permissions: "auto" });
  await page.goto(belay.link());
  await expect(page.getByRole("link", { name: "Elsewhere" })).toBeVisible();
  await combobox(page, "Narrow the list").selectOption("greeter");
  await expect(page.getByRole("link", { name: "Elsewhere" })).toBeHidden();

  await page.goto(`${belay.url}/#/schedules/new`);
  await page.getByRole("radio", { name: "Run a backlog" }).check();
  await page.getByLabel("Workspace").fill(belay.project);
  await button(page, "Add schedule").click();
  await button(page, "Run now").click();
  await page.getByRole("link", { name: "Backlog of greeter New" }).click();
  await expect(rows(page)).toHaveText([/Proven/]);
});
