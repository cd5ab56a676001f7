import { expect } from "@playwright/test";
import { activity, expectAccessible, expectIdle, openChat, openSettings, send, test, textbox, until } from "./fixtures";

test("once turned on, a suggestion follows a turn, and Tab takes it without sending it", async ({ page, belay }) => {
  const id = await openChat(page, belay, [{ say: "Hello." }, { say: "Fixed." }, { say: "Run the tests" }]);
  await expectIdle(belay, id);
  await openSettings(page, "Models");
  const saved = page.waitForResponse((response) => response.request().method() === "PATCH");
  await page.getByRole("checkbox", { name: "Suggest my next message" }).click();
  await saved;
  await expectAccessible(page);
  await page.getByRole("link", { name: "Tell me about it" }).click();
  await send(page, "Fix it");
  const box = textbox(page, "Message");
  await expect(box).toHaveAttribute("placeholder", "Run the tests");
  await expectAccessible(page);
  await box.press("Enter");
  await box.press("Tab");
  await expect(box).toHaveValue("Run the tests");
  await expect(box).toBeFocused();
  await expect(activity(page)).not.toContainText("Run the tests");
  await box.clear();
  await expect(box).toHaveAttribute("placeholder", "Message the agent");
});

test("typing gives up a suggestion that is being made", async ({ page, belay }) => {
  await openChat(page, belay, [until("go"), { say: "Done." }, { hang: "Run the" }]);
  await belay.call("PATCH", "/settings", { suggestions: true });
  await page.reload();
  await expect(activity(page)).toContainText("running until");
  belay.write("go", "");
  await expect.poll(() => belay.modelRequests()).toContain("most likely send next");
  const givenUp = page.waitForRequest(
    (request) => request.method() === "DELETE" && request.url().endsWith("/suggestion"),
  );
  await textbox(page, "Message").fill("No");
  await givenUp;
  await expect(textbox(page, "Message")).toHaveValue("No");
});
