import { expect } from "@playwright/test";
import { activity, button, openChat, send, status, test, textbox } from "./fixtures";

test("text streams, a message queues behind it, and Stop ends it", async ({ page, belay }) => {
  await openChat(page, belay, [{ say: "First **answer**" }, { hang: "Still writing" }]);
  await expect(status(page)).toHaveText("Chat");
  await textbox(page, "Message").fill("One");
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.type("Two");
  await expect(textbox(page, "Message")).toHaveValue("One\nTwo");
  await page.keyboard.press("Enter");
  await expect(activity(page).getByText("Still writing")).toBeVisible();
  await expect(activity(page).locator("strong")).toHaveText(["answer"]);

  await send(page, "And another thing");
  await expect(page.getByRole("list", { name: "Queued messages" })).toContainText("And another thing");
  await button(page, "Stop").click();
  await expect(button(page, "Stop")).toBeHidden();
});

test("a failure is explained, and a message that cannot be sent is kept", async ({ page, belay }) => {
  await openChat(page, belay, [{ fail: 400, body: "no such model" }]);
  await expect(page.getByRole("alert")).toContainText("no such model");
  await belay.crash();
  await send(page, "Are you there?");
  await expect(page.locator("footer").getByText("Check that it is still running")).toBeVisible();
  await expect(textbox(page, "Message")).toHaveValue("Are you there?");
});
