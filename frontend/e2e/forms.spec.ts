import { expect, type Page } from "@playwright/test";
import type { Turn } from "./belay";
import { activity, button, expectAccessible, openChat, status, test, textbox } from "./fixtures";

const form = (page: Page) => page.getByRole("form", { name: "Question" });
const outside = { model: "acp:scripted" };
const question = "How should refunds be stored?";
const options = [{ label: "Negative", description: "In the same column" }, { label: "Separate column" }];
const ask = (wait = true): Turn => ({ call: "ask_user", args: { questions: [{ question, options }], wait } });
const branch = { message: "Where to?", schema: { properties: { branch: { type: "string", title: "Branch" } } } };

test.use({ timezoneId: "Asia/Kolkata" });

test("the agent's question is answered with one of its options", async ({ page, belay }) => {
  await openChat(page, belay, [ask(), { say: "Negative it is." }]);
  await expect(form(page)).toContainText(/The agent asks.*It is waiting for you/);
  await page.getByRole("radio", { name: "Separate column" }).check();
  await button(page, `Clear ${question}`).click();
  await expect(page.getByRole("radio", { checked: true })).toHaveCount(0);
  await button(page, "Send answer").click();
  await expect(form(page)).toContainText("Choose an answer or write one first.");
  await page.getByRole("radio", { name: "Negative" }).check();
  await expectAccessible(page);
  await button(page, "Send answer").click();
  await expect(activity(page)).toContainText("Negative it is.");
  await expect(activity(page)).toContainText(`Ask you${question}`);
  await expect(form(page)).toBeHidden();
  expect(await belay.modelRequests()).toContain(`${question} → Negative`);
});

test("every type of field is drawn in order, checked, and sent with its type", async ({ page, belay }) => {
  const properties = {
    name: { type: "string", title: "Name", description: "As it appears in the log" },
    email: { type: "string", title: "Email", format: "email" },
    copies: { type: "integer", title: "Copies", default: 2, maximum: 5 },
    share: { type: "number", title: "Share" },
    day: { type: "string", title: "Day", format: "date" },
    at: { type: "string", title: "Time", format: "date-time", default: "2030-01-31T09:00:00Z" },
    tier: { type: "string", title: "Tier", enum: ["t1", "t2"], enumNames: ["Test", "Live"], default: "t1" },
    zones: { type: "array", title: "Zones", items: { enum: ["east", "west"] }, default: ["west"] },
    notify: { type: "boolean", title: "Notify", description: "Tells the team", default: true },
  };
  const elicit = { message: "Describe the <b>release</b>.", schema: { properties, required: ["name"] } };
  belay.addAgent({ prompts: [[{ elicit }, { say: "Released." }]] });
  await openChat(page, belay, [], outside);
  await expect(form(page)).toContainText(/<b>release<\/b>.*Name required.*the log.*Email.*Copies.*Tier.*Zones.*Notify/);
  await expect(page.getByLabel("Time", { exact: true })).toHaveValue("2030-01-31T14:30");

  await textbox(page, "Email").fill("nobody");
  await textbox(page, "Copies").fill("2.5");
  await button(page, "Send answer").click();
  await expect(textbox(page, "Name required")).toHaveAccessibleDescription("This is required.");
  await expect(textbox(page, "Name required")).toBeFocused();
  await expect(textbox(page, "Email")).toHaveAccessibleDescription("This must be an email address.");
  await expect(textbox(page, "Copies")).toHaveAccessibleDescription("This must be a whole number.");
  await expectAccessible(page);

  await textbox(page, "Name required").fill("Ada");
  await textbox(page, "Email").fill("ada@example.com");
  await textbox(page, "Copies").fill("3");
  await textbox(page, "Share").fill("0.5");
  await page.getByLabel("Day", { exact: true }).fill("2030-02-01");
  await page.getByRole("radio", { name: "Live" }).check();
  await page.getByRole("checkbox", { name: "east" }).check();
  await page.getByRole("checkbox", { name: "Notify" }).uncheck();
  await page.reload();
  await button(page, "Send answer").click();
  await expect(activity(page)).toContainText("Released.");
  expect(belay.agentReceived()).toContain(
    '{"at":"2030-01-31T09:00:00.000Z","copies":3,"day":"2030-02-01","email":"ada@example.com","name":"Ada",' +
      '"notify":false,"share":0.5,"tier":"t2","zones":["west","east"]}',
  );
});

test("a question that the agent does not wait for says so, and can be declined", async ({ page, belay }) => {
  await openChat(page, belay, [ask(false), { hang: "Meanwhile" }]);
  await expect(form(page)).toContainText("It goes on with other work meanwhile.");
  await button(page, "Decline").click();
  await expect(activity(page)).toContainText("You chose not to answer.");
  await expect(form(page)).toBeHidden();
});

test("a form that its asker withdraws goes away", async ({ page, belay }) => {
  const steps = [{ elicit: branch, no_wait: true }, { wait_for: "go" }, { withdraw: true }, { hang: true }];
  belay.addAgent({ prompts: [steps] });
  await openChat(page, belay, [], outside);
  await expect(form(page)).toBeVisible();
  belay.write("go", "");
  await expect(form(page)).toBeHidden();
  await expect(status(page)).toHaveText("Running");
});

test("the loser of a race is told, after the form has gone", async ({ page, belay }) => {
  await openChat(page, belay, [ask(), { say: "As you wish." }]);
  await page.route("**/questions/*/answer", async (route) => {
    await belay.call(
      "POST",
      route
        .request()
        .url()
        .replace(/.*\/api\/v1/, ""),
      { decline: true },
    );
    await expect(form(page)).toBeHidden();
    await route.continue();
  });
  await page.getByRole("radio", { name: "Negative" }).check();
  await button(page, "Send answer").click();
  await expect(page.getByRole("alert")).toContainText("already been answered");
});

test("a form outlives its asker, and answering it starts the work again", async ({ page, belay }) => {
  belay.addAgent({ resume: true, prompts: [[{ elicit: branch }], [{ say: "Pushed." }]] });
  await openChat(page, belay, [], outside);
  await expect(form(page)).toContainText("It is waiting for you.");
  await belay.crash();
  await belay.serveWithModel();
  await page.goto("about:blank");
  await page.goto(belay.link());
  await page.getByRole("link", { name: "Tell me about it" }).click();
  await expect(form(page)).toContainText("It is no longer waiting. Answering starts the work again.");
  await textbox(page, "Branch").fill("release");
  await page.keyboard.press("Enter");
  await expect(activity(page)).toContainText("Pushed.");
  expect(belay.agentReceived()).toContain("Branch → release");
});
