import { expect } from "@playwright/test";
import {
  activity,
  button,
  combobox,
  expectAccessible,
  openChat,
  openSettings,
  region,
  send,
  status,
  tab,
  test,
} from "./fixtures";

const models = [
  { value: "m-1", name: "Swift" },
  { value: "m-2", name: "Thorough" },
];

test("an outside agent takes over a chat, with a model picked by name, and its limits are said", async ({
  page,
  belay,
}) => {
  belay.addAgent({ models, prompts: [[{ say: "From outside." }]] });
  await openChat(page, belay, [{ say: "From the model." }]);
  await expect(status(page)).toHaveText("Chat");
  await expect(page.getByText(/^Context \d/)).toBeVisible();
  await combobox(page, "Model").fill("acp:s");
  await page.getByRole("option", { name: "acp:scripted outside agent" }).click();
  await combobox(page, "Agent’s model").selectOption({ label: "Thorough" });
  await send(page, "Your turn");
  await expect(activity(page)).toContainText("From outside.");
  expect(belay.agentReceived()).toContain('"value":"m-2"');
  await expect(page.getByText("It is held to your mode and rules, or it does not start.")).toBeVisible();
  await expect(page.getByText("Answering Thorough")).toBeVisible();
  await expect(page.getByText(/^Context \d/)).toBeHidden();
  await expectAccessible(page);
  await tab(page, "Context").click();
  await expect(region(page, "Memory")).toBeVisible();
  await expect(region(page, "What the model receives")).toBeHidden();
});

test("an outside agent becomes the default, and a new goal warns of it", async ({ page, belay }) => {
  belay.addAgent({ models });
  await belay.serveWithModel();
  await page.goto(belay.link());
  await openSettings(page, "Models");
  await combobox(page, "Default model").fill("acp:s");
  await page.getByRole("option", { name: "acp:scripted outside agent" }).click();
  await expect(combobox(page, "Agent’s model").getByRole("option")).toHaveText([
    "Its default (Swift)",
    "Swift",
    "Thorough",
  ]);
  await combobox(page, "Agent’s model").selectOption({ label: "Thorough" });
  await region(page, "New goals and chats").getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("Saved.")).toBeVisible();
  await expectAccessible(page);
  await button(page, "New goal").click();
  await expect(combobox(page, "Model")).toHaveAccessibleDescription(/held to your mode and rules/);
  await expect(combobox(page, "Agent’s model")).toHaveValue("m-2");
  await expectAccessible(page);
});

test("the first screen offers an installed agent, which needs no provider", async ({ page, belay }) => {
  belay.addAgent({ models });
  belay.writeOwn("config.toml", belay.settings.join("\n"));
  await belay.serve();
  await page.goto(belay.link());
  await expect(button(page, "Use scripted")).toBeVisible();
  await expectAccessible(page);
  await button(page, "Use scripted").click();
  await expect(button(page, "Start goal")).toBeVisible();
  await expect(combobox(page, "Model")).toHaveAttribute("placeholder", "acp:scripted");
});
