import { expect, type Page } from "@playwright/test";
import { activity, button, expectAccessible, openChat, region, status, test, textbox, until } from "./fixtures";

const atWork = (page: Page) => page.getByRole("list", { name: "Subagents at work" });
const delegate = { call: "delegate", args: { task: "Find the typo" } };

test("a subagent is shown at work, and its transcript opens and leads back", async ({ page, belay }) => {
  await openChat(page, belay, [
    until("start"),
    delegate,
    until("go"),
    { say: "It is in greeting.txt." },
    { say: "Thanks." },
  ]);
  await expect(status(page)).toHaveText("Running");
  belay.write("start", "");
  await expect(atWork(page)).toContainText(/worker subagent is working.*Find the typo/);
  await expectAccessible(page);
  await activity(page).getByRole("link", { name: "Open transcript" }).click();
  await expect(page.getByRole("heading", { name: "Find the typo" })).toBeVisible();
  await expect(textbox(page, "Message")).toBeHidden();
  belay.write("go", "");
  await expect(activity(page)).toContainText("It is in greeting.txt.");
  await expect(page.getByRole("navigation", { name: "Sessions" }).getByRole("link")).toHaveText([/Tell me about it/]);
  await expectAccessible(page);

  await page.getByRole("link", { name: "Back to “Tell me about it”" }).click();
  await expect(activity(page)).toContainText(/DelegateFind the typo.*Thanks\./);
  await expect(atWork(page)).toBeHidden();
});

test("a subagent's question and approval reach the user in its name", async ({ page, belay }) => {
  const ask = { call: "ask_user", args: { questions: [{ question: "Which file?" }] } };
  const write = { call: "write_file", args: { path: "notes.txt", content: "typo" } };
  await openChat(page, belay, [delegate, ask, write, { say: "Noted." }, { say: "Thanks." }], { permissions: "ask" });
  await expect(page.getByRole("heading", { name: "The worker subagent asks" })).toBeVisible();
  await textbox(page, "Which file?").fill("greeting.txt");
  await button(page, "Send answer").click();
  await expect(region(page, "Approval")).toContainText("The worker subagent asks.");
  await button(page, "Allow once").click();
  await expect(activity(page)).toContainText("Thanks.");
});

test("a failure in the background needs attention", async ({ page, belay }) => {
  const job = { call: "shell", args: { command: "until [ -e fail ]; do sleep 0.05; done; exit 3", background: true } };
  const id = await openChat(page, belay, [job, until("go"), { say: "It failed." }]);
  await expect(activity(page)).toContainText("running until [ -e go ]");
  belay.write("fail", "");
  await expect.poll(async () => (await belay.call("GET", `/sessions/${id}`)).jobs).toBe(0);
  belay.write("go", "");
  await expect(activity(page)).toContainText("Needs attention.");
  await expectAccessible(page);
});

test("a subagent that the user stops has not failed", async ({ page, belay }) => {
  await openChat(page, belay, [delegate, until("go"), { say: "I will do it myself." }]);
  await activity(page).getByRole("link", { name: "Open transcript" }).click();
  await expect(activity(page)).toContainText("running until");
  await button(page, "Stop").click();
  await page.getByRole("link", { name: "Back to" }).click();
  await expect(activity(page)).toContainText("I will do it myself.");
  await expect(activity(page)).not.toContainText(/failed/i);
  expect(await belay.modelRequests()).toContain("The user stopped it");
});
