import { expect } from "@playwright/test";
import { activity, button, claim, expectAccessible, fix, openChat, status, test, textbox } from "./fixtures";

const note = { name: "note.txt", mimeType: "text/plain", buffer: Buffer.from("Mind the capitals.") };

test("a new goal takes a pasted path, @files and attachments, and words a bad limit", async ({ page, belay }) => {
  await belay.serveWithModel();
  await belay.script(fix, claim);
  await page.goto(belay.link());
  await textbox(page, "Workspace").fill(`  ${belay.project} `);
  await expect(page.getByRole("checkbox", { name: "npm test" })).toBeChecked();
  // Enter comes before the list for the last letter does.
  let release = () => {};
  const entered = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(/=gree(&|$)/, (route) => entered.then(() => route.continue()));
  await textbox(page, "Objective").pressSequentially("Fix @gre");
  await expect(page.getByRole("option", { name: "greeting.txt" })).toBeVisible();
  await page.keyboard.press("e");
  await page.keyboard.press("Enter");
  release();
  await expect(textbox(page, "Objective")).toHaveValue("Fix @greeting.txt ");
  await page.locator("[type=file]").setInputFiles(note);
  await page.getByText("More limits").click();
  await page.getByLabel("Token limit").fill("1.5");
  await expect(page.getByLabel("Token limit")).toHaveAccessibleDescription("This must be a whole number.");
  await expectAccessible(page);
  await page.getByLabel("Token limit").fill("");
  await page.getByRole("radio", { name: "Auto" }).check();
  await button(page, "Start goal").click();
  await expect(status(page)).toHaveText("Complete");
  const { goal, rounds } = await belay.call("GET", `/sessions/${page.url().split("/").at(-1)}`);
  expect([goal?.verdict, rounds.length, rounds[0]?.steps]).toEqual(["proven", 1, 2]);
  expect(await belay.modelRequests()).toContain("Mind the capitals.");
});

test("a new chat takes attachments, and the user is told if the server refuses an image", async ({ page, belay }) => {
  await belay.serveWithModel();
  await belay.script({ fail: 400, body: '{"error":{"message":"image input is not supported"}}' }, { say: "Blind." });
  await page.goto(belay.link(belay.project));
  await button(page, "Chat without a goal").click();
  await textbox(page, "Message").fill("What is this?");
  const buffer = await page.screenshot({ clip: { x: 0, y: 0, width: 20, height: 20 } });
  await page.locator("[type=file]").setInputFiles({ name: "a.png", mimeType: "image/png", buffer });
  await expect(page.getByRole("list", { name: "Attachments" })).toContainText("a.png");
  await button(page, "Start chat").click();
  await expect(activity(page)).toContainText(/refused an image.*Blind\./);
});

test("search lists every session of a project once, and settings by what they hold", async ({ page, belay }) => {
  await openChat(page, belay, Array(8).fill({ say: "It is the greeter." }));
  for (let n = 1; n < 8; n++) await belay.call("POST", "/sessions", { workspace: belay.project, text: `Chat ${n}` });
  await page.getByRole("button", { name: "Search" }).click();
  await page.keyboard.type("greeter");
  await expect(page.getByText("9 results")).toBeVisible(); // with its backlog
  for (const [word, section] of Object.entries({ provider: "Models", sandbox: "Permissions" })) {
    await page.getByRole("dialog").getByRole("combobox").fill(word);
    await expect(page.getByRole("dialog").getByRole("option")).toHaveText([section]);
  }
});

test("on a phone the sidebar folds, and a question is answered", async ({ page, belay }) => {
  const ask = { call: "ask_user", args: { questions: [{ question: "Which file?" }] } };
  await openChat(page, belay, [ask, { say: "Thanks." }]);
  await page.setViewportSize({ width: 390, height: 780 });
  const sessions = page.getByRole("navigation", { name: "Sessions" });
  await expect(sessions).toBeHidden();
  await textbox(page, "Which file?").fill("greeting.txt");
  await button(page, "Send answer").click();
  await expect(activity(page)).toContainText("Thanks.");
  await expect(button(page, "Send")).toBeInViewport({ ratio: 1 });
  await button(page, "Sessions").click();
  await expect(sessions).toBeVisible();
  await page.getByRole("link", { name: "Settings" }).click();
  await expect(sessions).toBeHidden();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  await expectAccessible(page);
});

test("Chinese is shown, and found by a word from the middle of a sentence", async ({ page, belay }) => {
  await openChat(page, belay, [{ say: "已经修复了日期解析器的闰年问题。" }], { text: "请看看这个项目" });
  await expect(activity(page)).toContainText("闰年问题");
  await page.getByRole("button", { name: "Search" }).click();
  await page.getByRole("dialog").getByRole("combobox").fill("解析器");
  await expect(page.getByRole("dialog").getByRole("option")).toHaveText([/请看看这个项目.*日期解析器/]);
});
