import { readFileSync, writeFileSync } from "node:fs";
import { expect, type Page } from "@playwright/test";
import type { Setup } from "../src/api/types";
import { type Belay, key } from "./belay";
import { button, combobox, expectAccessible, openSettings, region, test, textbox } from "./fixtures";

const dialog = (page: Page) => page.getByRole("dialog");
const press = (page: Page, name: string) => dialog(page).getByRole("button", { name, exact: true }).click();
const saved = (belay: Belay) => belay.call<Setup>("GET", "/settings");

async function openModels(page: Page, belay: Belay) {
  await belay.serveWithModel();
  await page.goto(belay.link());
  await openSettings(page, "Models");
}

async function pick(page: Page, field: string, text: string) {
  await combobox(page, field).fill(text);
  await page.getByRole("option", { name: text }).click();
}

async function save(page: Page) {
  await press(page, "Save");
  await expect(dialog(page)).toBeHidden();
}

test("a provider is added with a protocol, tested and removed", async ({ page, belay, gateway }) => {
  await openModels(page, belay);
  await button(page, "Add a provider").click();
  await page.getByRole("radio", { name: "Anthropic" }).check();
  await expect(page.getByLabel("Base URL")).toHaveValue(/anthropic/);
  await expect(combobox(page, "Protocol")).toBeHidden();
  await page.getByRole("radio", { name: "Other" }).check();
  await page.getByLabel("Base URL").fill(gateway.url);
  await combobox(page, "Protocol").selectOption("Anthropic Messages");
  await expectAccessible(page);
  await save(page);
  await expect(region(page, "custom")).toContainText("Anthropic Messages");

  await button(page, "Change custom").click();
  await combobox(page, "Protocol").selectOption("OpenAI Chat Completions");
  await save(page);
  await button(page, "Test custom").click();
  await expect(region(page, "custom")).toContainText("The server lists 1 model.");
  await button(page, "Remove custom").click();
  await press(page, "Remove");
  await expect(dialog(page)).toBeHidden();
  await expect(region(page, "custom")).toBeHidden();
});

test("a second Ollama is a second provider, and one that hangs hides no models", async ({ page, belay, gateway }) => {
  gateway.models.push({ id: "big-2", name: "Grander", context_length: 300_000 });
  await openModels(page, belay);
  const add = async () => {
    await button(page, "Add a provider").click();
    await page.getByRole("radio", { name: "Ollama" }).check();
    await page.getByLabel("Base URL").fill(gateway.url);
  };
  await add();
  await save(page);
  await add();
  await dialog(page).getByRole("combobox", { name: "Model" }).click();
  await expect(page.getByRole("option", { name: /big-2/ })).toBeVisible();
  await page.keyboard.type("big-0");
  await page.keyboard.press("Tab");
  await press(page, "Save");
  await expect(page.getByRole("alert")).toContainText("does not offer big-0");
  await press(page, "Save anyway");
  await expect(dialog(page)).toBeHidden();
  await expect(page.getByRole("heading", { name: /^ollama(-2)?$/ })).toHaveCount(2);

  gateway.hangs = true;
  await page.reload();
  await combobox(page, "Model to adjust").click();
  await expect(page.getByRole("option", { name: "local:scripted" })).toBeVisible();
});

test("accounts are added, reordered by keyboard, fixed and removed", async ({ page, belay }) => {
  await openModels(page, belay);
  await expect(region(page, "local")).toContainText("The key comes from KEY.");
  await button(page, "Add an account to local").click();
  await textbox(page, "Name").fill("spare");
  await page.getByLabel("API key").fill("sk-test-wrong");
  await press(page, "Test");
  await expect(page.getByRole("alert")).toContainText(/key/i);
  await page.getByLabel("API key").fill(key);
  await save(page);
  await expect(region(page, "Health")).toContainText("local/spare:scripted");

  await button(page, "Move default down").press("Enter");
  await expect(region(page, "local").getByRole("listitem")).toHaveText([/spare/, /default/]);
  await expect(button(page, "Move default down")).toBeFocused();
  await expectAccessible(page);
  await page.getByRole("radio", { name: "Fixed" }).click();
  await expect(region(page, "Health").getByRole("listitem")).toHaveText([/local\/spare:scripted/]);

  await button(page, "Remove spare").click();
  await press(page, "Remove");
  await expect.poll(async () => (await saved(belay)).providers[0]?.accounts).toMatchObject([{ name: "default" }]);
  await expect(dialog(page)).toBeHidden();
});

test("a pool is made, reordered, made the default, and removed once it is not", async ({ page, belay, gateway }) => {
  belay.settings = gateway.settings();
  await openModels(page, belay);
  await button(page, "Add a pool").click();
  await textbox(page, "Name").fill("coding");
  await press(page, "Save");
  await expect(page.getByRole("alert")).toContainText("A pool needs a model");
  await pick(page, "Model 1", "local:scripted");
  await pick(page, "Model 2", "Grand Model");
  await expectAccessible(page);
  await save(page);
  await expect(region(page, "Pools")).toContainText("In order: local:scripted, hosted:big-1");

  await button(page, "Change the pool coding").click();
  await press(page, "Move hosted:big-1 up");
  await page.getByRole("radio", { name: "Balanced" }).check();
  await save(page);
  await expect(region(page, "Pools")).toContainText("Balanced: hosted:big-1, local:scripted");

  await pick(page, "Default model", "pool:coding");
  await button(page, "Save").click();
  await expect(page.getByText("Saved.")).toBeVisible();
  await button(page, "Remove the pool coding").click();
  await press(page, "Remove");
  await expect(page.getByRole("alert")).toContainText("still the default");
  await belay.call("PATCH", "/settings", { model: "local:scripted" });
  await press(page, "Remove");
  await expect(dialog(page)).toBeHidden();
  await expect(region(page, "Pools")).not.toContainText("coding");
});

test("a model's settings show what applies, and are saved and reset", async ({ page, belay, gateway }) => {
  belay.settings = gateway.settings();
  await openModels(page, belay);
  await expect(region(page, "Health")).toContainText("128k window · price unknown");
  await pick(page, "Model to adjust", "local:scripted");
  await button(page, "Adjust…").click();
  await expect(page.getByLabel("Context window")).toHaveAttribute("placeholder", "128,000");
  await expect(page.getByLabel("Input")).toHaveAttribute("placeholder", "unknown");
  await page.getByLabel("Context window").fill("100");
  await press(page, "Save");
  await expect(page.getByRole("alert")).toContainText("4000 or more");

  await page.getByLabel("Context window").fill("32000");
  await page.getByLabel("Longest reply").fill("2000");
  await combobox(page, "Reasoning effort").selectOption("High");
  await combobox(page, "Images").selectOption("It cannot see them");
  await page.getByLabel("Input").fill("0.25");
  await page.getByLabel("Output").fill("2");
  await press(page, "Add a channel");
  await expect(combobox(page, "Channel 1")).toBeFocused();
  await pick(page, "Channel 1", "hosted:big-1");
  await expectAccessible(page);
  await save(page);
  expect((await saved(belay)).models).toEqual([
    {
      name: "local:scripted",
      window: 32000,
      max_output: 2000,
      effort: "high",
      images: false,
      price: { input: 0.25, output: 2 },
      channels: ["hosted:big-1"],
    },
  ]);
  await expect(region(page, "Health")).toContainText(/32k window · \$0.25 in, \$2 out.*hosted:big-1/);

  await button(page, "Reset local:scripted").click();
  await press(page, "Reset");
  await expect(region(page, "Health").getByRole("listitem")).toHaveText([/128k window · price unknown/]);
});

test("the router is off until it has a judge and a cheap model", async ({ page, belay, gateway }) => {
  belay.settings = gateway.settings();
  await openModels(page, belay);
  await expect(region(page, "Router")).toContainText("Off.");
  await button(page, "Turn on…").click();
  await pick(page, "Judge", "local:scripted");
  await pick(page, "Cheap model", "hosted:big-1");
  await expectAccessible(page);
  await save(page);
  await expect(region(page, "Router")).toContainText("On. local:scripted decides, and hosted:big-1 takes");
  await button(page, "Turn off").click();
  await expect(region(page, "Router")).toContainText("Off.");
});

test("diagnostics are reachable with a broken settings file, and say what to do", async ({ page, belay }) => {
  await belay.serveWithModel();
  const sound = readFileSync(belay.configFile, "utf8");
  writeFileSync(belay.configFile, "modle = 1");
  await page.goto(belay.link());
  await button(page, "Run diagnostics").click();
  const first = region(page, "Diagnostics").getByRole("listitem").first();
  await expect(first).toContainText(/Problem.*Settings file.*modle/s);

  writeFileSync(belay.configFile, sound.replace('key_env = "KEY"', ""));
  await button(page, "Check again").click();
  await expect(first).toContainText(/local needs a key.*the settings for models/s);
  await expectAccessible(page);

  writeFileSync(belay.configFile, sound);
  await page.reload();
  await expect(region(page, "Diagnostics")).toContainText("Belay is ready to work.");
});
