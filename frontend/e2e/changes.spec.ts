import { expect, type Page } from "@playwright/test";
import type { Turn } from "./belay";
import {
  button,
  claim,
  expectAccessible,
  fix,
  openFinishedGoal,
  openSettings,
  region,
  tab,
  test,
  textbox,
} from "./fixtures";

const source = Array.from({ length: 20 }, (_, index) => `const n${index + 1} = ${index + 1};\n`).join("");
const edit = (old: string, next: string): Turn => ({ call: "edit_file", args: { path: "numbers.js", old, new: next } });
const scope = (page: Page) => page.getByRole("combobox", { name: "Changes to show" });
const files = (page: Page) => page.getByRole("navigation", { name: "Changed files" }).getByRole("button");

test("a hunk is reverted and brought back, and a stale revert is refused", async ({ page, belay }) => {
  belay.write("numbers.js", source);
  await openFinishedGoal(page, belay, [edit("= 1;", "= 100;"), edit("= 20;", "= 2000;"), fix, claim]);
  await tab(page, "Changes 2").click();
  const diff = region(page, "numbers.js");
  await expect(diff.locator(".hljs-number", { hasText: "2000" })).toBeVisible();

  belay.write("greeting.txt", "my own words\n");
  await region(page, "greeting.txt").getByRole("button", { name: "Revert file" }).click();
  await expect(page.getByRole("alert")).toContainText("greeting.txt has changed since that diff was shown.");
  await expect(region(page, "greeting.txt")).toContainText("changed by others");
  await expect(diff).not.toContainText("changed by others");
  await expect(region(page, "greeting.txt")).toContainText("my own words");

  await button(page, "Revert lines 1 to 4").click();
  await expect(page.getByText("Reverted a part of numbers.js.")).toBeVisible();
  await expect(diff).not.toContainText("100");
  expect(belay.read("numbers.js")).toBe(source.replace("= 20;", "= 2000;"));

  await diff.getByRole("button", { name: "Revert file" }).click();
  await expect(diff).toBeHidden();
  belay.write("greeting.txt", "my later words\n");
  await button(page, "Undo").click();
  await expect(diff).toContainText("2000");
  expect(belay.read("greeting.txt")).toBe("my later words\n");
});

test("comments on lines survive a refresh and another tab, and are sent as one message", async ({ page, belay }) => {
  await openFinishedGoal(page, belay, [fix, claim]);
  await tab(page, "Changes").click();
  await button(page, "Comment on removed line 1").press("Enter");
  await textbox(page, "Your comment on line 1").pressSequentially("Good riddance\n");
  await page.keyboard.press("ArrowDown");
  await expect(button(page, "Comment on line 1")).toBeFocused();
  await page.keyboard.press("Enter");
  await page.keyboard.type("Capitalise it");
  await expectAccessible(page);

  belay.write("greeting.txt", "Dear all,\nhello\n");
  await tab(page, "Overview").click();
  await tab(page, "Changes").click();
  await expect(textbox(page, "Your comment on line 2")).toHaveValue("Capitalise it");

  await belay.script({ say: "Noted." });
  await button(page, "Send to the agent").click();
  const message = "greeting.txt:1 (removed line)\n> helo\nGood riddance\n\ngreeting.txt:2\n> hello\nCapitalise it";
  await expect
    .poll(async () => (await belay.modelRequests()).replaceAll("\\u003e", ">"))
    .toContain(JSON.stringify(message).slice(1, -1));
  await expect(region(page, "Comments")).toBeHidden();
});

test("rounds are selected on the timeline, and one is forked", async ({ page, belay }) => {
  belay.write("numbers.js", source);
  await openFinishedGoal(page, belay, [edit("= 1;", "= 100;"), { say: "One." }, fix, { say: "Two." }, claim]);
  const round = (number: number) => page.getByRole("option", { name: `Round ${number}:` });
  await round(2).click();
  await expect(files(page)).toHaveText([/greeting.txt/]);
  await expect(button(page, "Revert file")).toBeHidden();
  await round(1).click({ modifiers: ["Shift"] });
  await expect(scope(page)).toContainText("Rounds 1 to 2");
  await expect(files(page)).toHaveCount(2);
  await page.keyboard.press("Home");
  await expect(files(page)).toHaveText([/numbers.js/]);

  await button(page, "Fork after round 1").click();
  await button(page, "Fork").click();
  await expect(page.getByText("Forked from “After round 1”")).toBeVisible();
  await page.goBack();
  await expect(round(1)).toHaveAccessibleName(/checkpoint “After round 1”/);
});

test("of a thousand files changed since the last visit, only those in sight are loaded", async ({ page, belay }) => {
  await openFinishedGoal(page, belay, [fix, claim]);
  await expect(tab(page, "Changes 1")).toBeVisible();
  await openSettings(page, "Storage");
  await button(page, "Clean up").click();
  await expect(region(page, "Snapshots")).toContainText(/of \d+ GiB, in \d+ snapshots?\. (Freed|There was nothing)/);
  for (let index = 1000; index < 2000; index++) belay.write(`many/${index}.txt`, "a line\n");

  const loaded: string[] = [];
  page.on("request", (request) => request.url().includes("/diff?") && loaded.push(request.url()));
  await page.getByRole("navigation", { name: "Sessions" }).getByRole("link").click();
  await tab(page, "Changes").click();
  await scope(page).selectOption("Since your last visit");
  await expect(page.getByText("1,000 files changed")).toBeVisible();
  await page.getByRole("searchbox", { name: "Filter files" }).fill("1999");
  await expect(region(page, "many/1999.txt")).toContainText("a line");
  expect(loaded.length).toBeLessThan(25);
});
