import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import {
  activity,
  button,
  claim,
  expectAccessible,
  fix,
  openChat,
  openGoal,
  openSettings,
  status,
  test,
  textbox,
  until,
} from "./fixtures";

test("files and commands are completed, a draft outlives the page, and attachments reach the model", async ({
  page,
  belay,
}) => {
  belay.write("src/date parser.ts", "");
  await openChat(page, belay, [{ say: "Hello." }, { say: "I see it." }]);
  await expect(status(page)).toHaveText("Chat");
  const box = textbox(page, "Message");

  await box.pressSequentially("/ren");
  await expect(page.getByRole("option", { name: "/rename" })).toBeVisible();
  await expectAccessible(page);
  await box.press("Enter");
  await box.pressSequentially("Dates");
  await box.press("Enter");
  await expect(page.getByRole("heading", { name: "Dates" })).toBeVisible();

  await box.pressSequentially("Look at @sdp");
  await expect(page.getByRole("option", { name: "src/date parser.ts" })).toBeVisible();
  await box.press("Tab");
  await expect(box).toHaveValue(/parser/);
  await page.reload();
  await expect(box).toHaveValue('Look at @"src/date parser.ts" ');

  await box.evaluate(
    (element, bytes) => {
      const [clipboardData, dataTransfer] = [new DataTransfer(), new DataTransfer()];
      clipboardData.items.add(new File([new Uint8Array(bytes)], "shot.png"));
      element.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
      dataTransfer.items.add(new File(["Buy rope."], "notes.txt"));
      dataTransfer.items.add(new File([new Uint8Array([0, 255, 0])], "core.bin"));
      window.dispatchEvent(new DragEvent("drop", { dataTransfer }));
    },
    [...readFileSync("../app/icon.png")],
  );
  await expect(page.getByRole("list", { name: "Attachments" }).getByRole("listitem")).toHaveCount(3);
  await box.press("Enter");
  await expect(page.getByRole("alert")).toContainText("core.bin is neither UTF-8 text nor");
  await expectAccessible(page);
  await button(page, "Remove core.bin").click();
  await box.press("Enter");
  await expect(activity(page)).toContainText("I see it.");
  await expect(activity(page).getByRole("img", { name: "Attached by you" })).toBeVisible();
  await expect(box).toHaveValue("");
  expect(await belay.modelRequests()).toMatch(/Buy rope.*"images":1/);
});

test("a goal that ends while another screen is open is notified once", async ({ page, belay }) => {
  const shown: string[] = [];
  await page.exposeFunction("show", (text: string) => shown.push(text));
  await page.addInitScript(`window.Notification = class {
    static requestPermission = async () => "granted";
    constructor(title, { body }) { show(title + ": " + body) }
  }`);
  await openGoal(page, belay, [until("go"), fix, claim]);
  await expect(status(page)).toHaveText("Running");
  await openSettings(page, "While away");
  await button(page, "Send a test notification").click();
  await expect.poll(() => shown.pop()).toBe("Belay: This is how you will be told.");
  await expectAccessible(page);
  belay.write("go", "");
  await expect.poll(() => shown).toEqual(["Fix the greeting: Goal complete: proven"]);
});
