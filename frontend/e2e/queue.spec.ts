import { expect, type Page } from "@playwright/test";
import {
  activity,
  button,
  combobox,
  expectAccessible,
  openChat,
  openGoal,
  region,
  send,
  status,
  test,
  textbox,
  until,
} from "./fixtures";

const queued = (page: Page) => page.getByRole("list", { name: "Queued messages" }).getByRole("listitem");

async function enqueue(page: Page, text: string) {
  await textbox(page, "Message").fill(text);
  await button(page, "Queue").click();
  await expect(textbox(page, "Message")).toBeEmpty();
}

test("a message steers the turn, and overtakes one that waits", async ({ page, belay }) => {
  await openChat(page, belay, [until("go"), { say: "Steered." }, { say: "Next turn." }]);
  await expect(activity(page)).toContainText("running until");
  await enqueue(page, "Afterwards");
  await expect(queued(page)).toHaveCount(1);
  await send(page, "Right now");
  await expect(combobox(page, "When to deliver “Right now”")).toHaveValue("steer");
  belay.write("go", "");
  await expect(activity(page)).toContainText(/Right now.*Steered\..*Afterwards.*Next turn\./);
  await expect(queued(page)).toHaveCount(0);
  await expect(button(page, "Queue")).toBeHidden();
});

test("queued messages are edited, moved, switched and cancelled", async ({ page, belay }) => {
  await openChat(page, belay, [until("go"), { say: "A." }, { say: "B." }, { say: "C." }]);
  await expect(activity(page)).toContainText("running until");
  for (const text of ["One", "Two", "Three", "Four"]) await enqueue(page, text);
  await button(page, "Move “Two” up").click();
  await expect(queued(page)).toHaveText([/Two/, /One/, /Three/, /Four/]);
  await button(page, "Remove “Three”").dblclick({ delay: 150 });
  await expect(queued(page)).toHaveText([/Two/, /One/, /Four/]);
  await combobox(page, "When to deliver “Four”").selectOption("After this step");
  await expect(combobox(page, "When to deliver “Four”")).toHaveValue("steer");
  await expectAccessible(page);
  await button(page, "Edit “One”").click();
  await textbox(page, "Text").fill("Uno");
  await button(page, "Save").click();
  await expect(queued(page)).toHaveText([/Two/, /Uno/, /Four/]);

  await button(page, "Edit “Two”").click();
  await textbox(page, "Text").fill("Too late");
  belay.write("go", "");
  await expect(page.getByText("C.", { exact: true })).toBeVisible();
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText("The agent may have taken it.");
  await expect(textbox(page, "Text")).toHaveValue("Too late");
  await button(page, "Cancel").click();
  await expect(activity(page)).toContainText(/Four.*A\..*Two.*B\..*Uno.*C\./);
  expect(await belay.modelRequests()).not.toContain("Three");
});

test("a message that an agent left in a new session is labelled", async ({ page, belay }) => {
  const create = { call: "session", args: { action: "create", title: "Follow-up", message: "Update the docs" } };
  await openChat(page, belay, [create, { say: "Made." }, { say: "Updated." }], { permissions: "ask" });
  await expect(page.getByRole("region", { name: "Approval" })).toContainText(
    /Manage sessions.*TitleFollow-up.*First messageUpdate the docs/,
  );
  await button(page, "Allow once").click();
  await expect(status(page)).toHaveText("Chat");
  await expect(activity(page)).toContainText("Create a session");
  await page.getByRole("link", { name: "Follow-up" }).click();
  await expect(queued(page)).toHaveText([/From an agent.*Update the docs/]);
  await expect(page.getByText("Nothing has run yet.")).toBeVisible();
  await expectAccessible(page);
  await button(page, "Continue").click();
  await expect(activity(page)).toContainText(/From an agent.*Update the docs.*Updated\./);
});

test("the overview shows what is queued, and when it is due", async ({ page, belay }) => {
  await openGoal(page, belay, [until("go")]);
  await enqueue(page, "Afterwards");
  await expect(region(page, "Queued")).toContainText("After this turnAfterwards");
});

test("a chat that is stopped with a message queued has not crashed", async ({ page, belay }) => {
  await openChat(page, belay, [until("go"), { say: "Got it." }]);
  await expect(activity(page)).toContainText("running until");
  await enqueue(page, "Afterwards");
  await button(page, "Stop").click();
  await expect(page.getByText("What you queued has not been sent.")).toBeVisible();
  await button(page, "Continue").click();
  await expect(activity(page)).toContainText(/Afterwards.*Got it\./);
});
