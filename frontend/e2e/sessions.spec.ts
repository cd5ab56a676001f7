import { readFileSync } from "node:fs";
import { expect, type Page } from "@playwright/test";
import type { Session } from "../src/api/types";
import type { Belay, Turn } from "./belay";
import {
  activity,
  button,
  combobox,
  expectAccessible,
  expectIdle,
  openChat,
  region,
  shell,
  test,
  textbox,
} from "./fixtures";

const title = (page: Page) => page.getByRole("heading", { level: 1 });
const option = (page: Page, name: string | RegExp) => page.getByRole("option", { name });

async function chat(belay: Belay, text: string, turn: Turn): Promise<Session> {
  await belay.script(turn);
  const session = await belay.call("POST", "/sessions", { workspace: belay.project, permissions: "ask", text });
  await expect.poll(() => belay.modelRequests()).toContain(text);
  return session;
}

async function choose(page: Page, session: string, action: string) {
  await button(page, `Actions on ${session}`).click();
  await page.getByRole("menuitem", { name: action }).click();
}

test("a session is renamed, found, exported, archived and deleted", async ({ page, belay }) => {
  await page.setViewportSize({ width: 900, height: 560 });
  const id = await openChat(page, belay, [{ say: "Use `<b>quokkas</b>` here." }]);
  await expectIdle(belay, id);

  await choose(page, "Tell me about it", "Rename session");
  await expect(textbox(page, "Title")).toBeFocused();
  await page.keyboard.type("Marsupials");
  await page.keyboard.press("ControlOrMeta+,"); // which must not take the typed text away
  await page.keyboard.press("Enter");
  await expect(title(page)).toHaveText("Marsupials");

  const download = page.waitForEvent("download");
  await choose(page, "Marsupials", "Export session");
  expect(readFileSync(await (await download).path(), "utf8")).toMatch(/quokkas.*\n(.*\n)*.*Marsupials/);

  await choose(page, "Marsupials", "Archive session");
  await button(page, "New goal").click();
  await expect(region(page, "Archived").getByRole("link")).toHaveCount(0);
  await button(page, "Show 1 more").click();
  await expect(region(page, "Archived").getByRole("link")).toContainText("Marsupials");

  await button(page, "Search").click();
  await combobox(page, "Search").fill("quok");
  await expect(option(page, /Marsupials/)).toContainText("<b>quokkas</b>");
  await expect(option(page, /Marsupials/).locator("mark")).toHaveText("quokkas");
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(new RegExp(`#/session/${id}/activity\\?at=\\d+$`));
  await expect(activity(page).getByText("<b>quokkas</b>")).toBeInViewport();

  await choose(page, "Marsupials", "Unarchive session");
  await expect(region(page, "Chats")).toContainText("Marsupials");
  await choose(page, "Marsupials", "Delete session");
  await button(page, "Delete session").click();
  await expect(page).toHaveURL(/#\/new$/);
  await button(page, "Search").click();
  await combobox(page, "Search").fill("quok");
  await expect(page.getByRole("dialog")).toContainText("Nothing has all of those words.");
});

test("the keyboard alone reaches each decision, a page of the settings and the shortcuts", async ({ page, belay }) => {
  await belay.serveWithModel();
  await chat(belay, "First", shell("touch one"));
  await chat(belay, "Second", shell("touch two"));
  await page.goto(belay.link());
  await expect(region(page, "Needs you").getByRole("link")).toHaveCount(2);
  for (const next of ["Second", "First"]) {
    await page.keyboard.press("ControlOrMeta+j");
    await expect(title(page)).toHaveText(next);
  }
  await button(page, "Next decision").press("Enter");
  await expect(title(page)).toHaveText("Second");

  await page.keyboard.press("ControlOrMeta+k");
  await expect(combobox(page, "Search")).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(button(page, "Next decision")).toBeFocused();

  await page.keyboard.press("ControlOrMeta+k");
  await combobox(page, "Search").fill("settings mo");
  await page.keyboard.press("ArrowDown");
  await expect(option(page, "Memory")).toHaveAttribute("data-highlighted");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/#\/settings\/memory\?project=.*greeter$/);

  await page.keyboard.press("ControlOrMeta+/");
  await expect(page.getByRole("dialog", { name: "Keyboard shortcuts" })).toContainText("Next decision");
  await expectAccessible(page);
});

test("the title counts what is waiting from the first list on, with no news needed", async ({ page, belay }) => {
  await belay.serveWithModel();
  const { session_id: id } = await chat(belay, "First", shell("touch one"));
  await expect.poll(async () => (await belay.call("GET", `/sessions/${id}`)).status).toBe("needs_you");
  await page.route("**/api/v1/events", () => {});
  await page.goto(belay.link());
  await expect(page).toHaveTitle("(1) Belay");
});

test("a long group is drawn in part, and a list that fails can be asked for again", async ({ page, belay }) => {
  await belay.serveWithModel();
  for (let n = 1; n <= 10; n++) await expectIdle(belay, (await chat(belay, `Chat ${n}`, { say: "Hi." })).session_id);
  // A feed that connects would ask again by itself, as the form does when it appears.
  for (const path of ["**/api/v1/sessions", "**/api/v1/events"]) await page.route(path, (route) => route.abort());
  await page.goto(belay.link());
  await expect(textbox(page, "Objective")).toBeVisible();
  await expect(page.getByRole("navigation", { name: "Sessions" })).toContainText("Sessions cannot be listed.");
  await page.unroute("**/api/v1/sessions");
  await button(page, "List them again").click();

  const links = region(page, "Chats").getByRole("link");
  await expect(links).toHaveCount(8);
  await page.keyboard.press("ControlOrMeta+k");
  await combobox(page, "Search").fill("chat 2");
  await page.keyboard.press("Enter");
  await expect(links.nth(8)).toContainText("Chat 2");
  await button(page, "Show 1 more").click();
  await expect(links).toHaveCount(10);
});
