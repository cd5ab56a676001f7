import { expect } from "@playwright/test";
import type { Turn } from "./belay";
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

test("HTML in the model's text stays text, and no image is loaded", async ({ page, belay }) => {
  const html = '<img src="x" onerror="document.title=1"><script>document.title=1</script>';
  await openChat(page, belay, [{ say: `${html}\n\n![chart](${belay.modelUrl}/a.png) [**go**](javascript:void(0))` }]);
  await expect(activity(page).locator("strong")).toHaveText("go");
  await expect(activity(page)).toContainText(html);
  await expect(activity(page).locator("img, script")).toHaveCount(0);
  await expect(activity(page).getByRole("link")).toHaveText(["Image: chart"]);
});

test("a failure is explained, and a message that cannot be sent is kept", async ({ page, belay }) => {
  await openChat(page, belay, [{ fail: 400, body: "no such model" }]);
  await expect(page.getByRole("alert")).toContainText("no such model");
  await belay.crash();
  await send(page, "Are you there?");
  await expect(page.getByText("Check that it is still running")).toBeVisible();
  await expect(textbox(page, "Message")).toHaveValue("Are you there?");
});

test("a long session opens at its end, pages back, and keeps the reader's place", async ({ page, belay }) => {
  const step = (n: number): Turn => ({ say: `Step ${n}.`, call: "list_files", args: { glob: `${n}*` } });
  await openChat(page, belay, [...Array.from({ length: 110 }, (_, n) => step(n)), { say: "End." }, { say: "More." }]);
  await expect(status(page)).toHaveText("Chat");
  await page.reload();
  await expect(activity(page).getByText("End.")).toBeInViewport();

  const oldest = await activity(page).getByText(/^Step/).first().innerText();
  await button(page, "Show earlier").click();
  await expect(activity(page)).toContainText("Step 0.");
  await expect(activity(page).getByText(oldest)).toBeInViewport();

  await send(page, "Go on");
  await expect(activity(page)).toContainText("More.");
  await expect(activity(page).getByText("More.")).not.toBeInViewport();
  await button(page, "Jump to latest").click();
  await expect(activity(page).getByText("More.")).toBeInViewport();
});
