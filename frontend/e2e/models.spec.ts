import { expect } from "@playwright/test";
import type { Turn } from "./belay";
import {
  activity,
  button,
  claim,
  combobox,
  expectAccessible,
  fix,
  openChat,
  openGoal,
  openSettings,
  region,
  status,
  tab,
  test,
} from "./fixtures";

const limited = { status: 429, message: "Rate limit reached, <b>slow down</b>", seconds: 1800 };

test("a pool falls back, says who answers, and shows the cooldown", async ({ page, belay, gateway }) => {
  belay.settings = [...gateway.settings(), "[pools.coding]", 'models = ["hosted:big-1", "local:scripted"]'];
  gateway.refusal = limited;
  await openChat(page, belay, [{ say: "Second in line." }], { model: "pool:coding" });
  await expect(status(page)).toHaveText("Chat");
  await expect(page.getByText("Answering local:scripted")).toBeVisible();
  await expect(page.getByText("Cost unknown")).toBeVisible();
  await combobox(page, "Model").click();
  await expect(page.getByRole("option")).toContainText(["pool:coding", "hosted:big-1 Grand Model", "local:scripted"]);
  await page.keyboard.press("Escape");

  await openSettings(page, "Models");
  const members = region(page, "pool:coding").getByRole("listitem");
  await expect(members).toHaveText([/Cooling down.*back in (29|30):\d\d.*<b>slow down<\/b>/s, /Working/]);
  await expect(page.getByRole("timer")).not.toHaveText(await page.getByRole("timer").innerText());
  await expectAccessible(page);
  await button(page, "Try now").click();
  await expect(members.first()).toContainText("Not tried lately");

  await belay.script({ say: "Again." });
  await belay.call("POST", "/sessions", { workspace: belay.project, text: "Another", model: "pool:coding" });
  await expect(members.first()).toContainText("Cooling down");
});

for (const [name, seconds, timer] of [
  ["a long wait for the provider", 1800, /^(29|30):\d\d$/],
  ["a retry's countdown", 40, /tries again in/],
] as const) {
  test(`Try now ends ${name}`, async ({ page, belay, gateway }) => {
    belay.settings = gateway.settings();
    gateway.refusal = { ...limited, seconds };
    await openGoal(page, belay, [fix, claim], { model: "hosted:big-1" });
    await expect(page.getByRole("timer")).toHaveText(timer);
    await expectAccessible(page);
    gateway.refusal = undefined;
    await button(page, "Try now").click();
    await expect(status(page)).toHaveText("Complete");
  });
}

test("a goal that a bad key has paused leads to the settings", async ({ page, belay, gateway }) => {
  belay.settings = gateway.settings();
  gateway.refusal = { status: 401, message: "Incorrect API key provided." };
  await belay.serveWithModel();
  await belay.call("PATCH", "/settings", { model: "hosted:big-1" });
  await belay.call("POST", "/goals", { workspace: belay.project, objective: "Fix the greeting" });
  await page.goto(belay.link());
  await page.getByRole("link", { name: "Fix the greeting" }).click();
  await expect(status(page)).toHaveText("Paused");
  await button(page, "Open model settings").click();
  await expect(region(page, "Health")).toContainText(/hosted:big-1.*Needs you.*Incorrect API key/s);
});

test("a chat shows its cost and context, and is compacted on request", async ({ page, belay }) => {
  belay.settings = ["[models.scripted]", "window = 32000", "price = { input = 100, output = 100 }"];
  const step = (n: number): Turn => ({
    say: `Step ${n}. ${"Words to fill the window. ".repeat(200)}`,
    call: "list_files",
    args: { glob: `${n}*` },
  });
  await openChat(page, belay, [...Array.from({ length: 8 }, (_, n) => step(n)), { say: "End." }]);
  await expect(status(page)).toHaveText("Chat");
  await expect(page.getByText(/^Cost \$\d/)).toBeVisible();
  await expect(page.getByText(/^Context [\d.]+k? of 32k$/)).toBeVisible();
  await expect(page.getByText("Answering")).toBeHidden();

  await tab(page, "Context").click();
  const sizes = region(page, "What the model receives");
  await expect(sizes).toContainText(/At \d+k tokens, a summary/);
  await button(page, "Compact now").click();
  await expect(sizes.getByRole("status")).toContainText("was compacted from");
  await expect(page.getByRole("button", { name: /was compacted from/ })).toBeVisible();
  await expectAccessible(page);

  await tab(page, "Activity").click();
  const compaction = activity(page).getByRole("group").filter({ hasText: "was compacted from" });
  await compaction.locator("summary").click();
  await expect(compaction.locator("pre")).not.toBeEmpty();
});

test("a tool's result says that it holds an image", async ({ page, belay }) => {
  const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  belay.write("dot.png", Buffer.from(pixel, "base64"));
  await openChat(page, belay, [{ call: "read_file", args: { path: "dot.png" } }, { say: "A dot." }]);
  await expect(activity(page)).toContainText(/dot.png.*1 image/);
});
