import { expect, type Page } from "@playwright/test";
import type { Schedule } from "../src/api/types";
import { type Belay, check } from "./belay";
import {
  activity,
  button,
  claim,
  combobox,
  expectAccessible,
  fix,
  openFinishedGoal,
  region,
  test,
  textbox,
} from "./fixtures";

const link = (page: Page) => page.getByRole("link", { name: "Schedules" });
const runs = (page: Page) => page.getByRole("list", { name: "Past runs" }).getByRole("listitem");
const preview = (page: Page) => page.getByRole("status", { name: "Next runs" });

async function openSchedules(page: Page, belay: Belay) {
  await belay.serveWithModel();
  await page.goto(belay.link());
  await link(page).click();
}

test.use({ timezoneId: "UTC", locale: "en-GB" });

test("a message is scheduled in plain words, run by hand, paused and removed", async ({ page, belay }) => {
  await openSchedules(page, belay);
  await expect(page.getByRole("heading", { name: "Nothing is scheduled" })).toBeVisible();
  await expect(page.getByText(/only while Belay is open.*now Ask/)).toBeVisible();
  await expectAccessible(page);

  await button(page, "New schedule").click();
  await button(page, "Add schedule").click();
  await expect(page.getByText("Write a message.")).toBeVisible();
  await combobox(page, "When").selectOption("By a cron expression");
  await textbox(page, "Cron expression").fill("61 * * * *");
  await expect(page.getByText("above maximum")).toBeVisible();
  await combobox(page, "When").selectOption("Every week");
  await combobox(page, "Day").selectOption("Friday");
  await combobox(page, "Time zone").fill("Asia/Kolkata");
  await expect(preview(page)).toHaveText(/(Fri.*3:30.*){3}/);
  await textbox(page, "Workspace").fill(belay.project);
  await textbox(page, "Message").fill("Sum up the week");
  await expectAccessible(page);
  await button(page, "Add schedule").click();

  const card = region(page, "Sum up the week");
  await expect(card).toContainText("Every Friday at 09:00 (Asia/Kolkata)");
  await belay.script({ say: "A quiet week." });
  await button(page, "Run now").click();
  await expect(runs(page)).toHaveText([/Finished.*started by you/]);
  await card.getByRole("link", { name: "Open session" }).click();
  await expect(activity(page)).toContainText("A quiet week.");

  await link(page).click();
  await button(page, "Pause").click();
  await expect(card).toContainText("Paused");
  await button(page, "Resume").click();
  await expect(card).toContainText("Next run: Fri");
  await button(page, "Remove").click();
  await button(page, "Remove schedule").click();
  await expect(page.getByRole("heading", { name: "Nothing is scheduled" })).toBeVisible();
});

test("a run starts by itself, and holds back another while it needs the user", async ({ page, belay }) => {
  await openSchedules(page, belay);
  await belay.script(fix);
  await belay.call<Schedule>("POST", "/schedules", {
    timing: { at: new Date(Date.now() + 3000).toISOString() },
    task: { workspace: belay.project, message: "Fix the greeting" },
  });
  await expect(runs(page)).toHaveText([/Needs you/]);
  await expect(page.getByText("No more runs are planned.")).toBeVisible();
  await button(page, "Run now").click();
  await expect(page.getByRole("alert")).toContainText("waiting for you");
});

test("a scheduled goal gets its checks and the settings' mode", async ({ page, belay }) => {
  belay.settings = ["[permissions]", 'mode = "auto"'];
  await openSchedules(page, belay);
  await button(page, "New schedule").click();
  await page.getByRole("radio", { name: "Start a goal" }).check();
  await textbox(page, "Workspace").fill(belay.project);
  await textbox(page, "Objective").fill("Fix the greeting");
  await page.getByRole("checkbox", { name: "npm" }).uncheck();
  await textbox(page, "Add a check").fill(check);
  await button(page, "Add schedule").click();
  await belay.script(fix, claim);
  await button(page, "Run now").click();
  await expect(runs(page)).toHaveText([/Proven/]);
  await expect(page.getByText("now Auto")).toBeVisible();
});

test("a finished goal's checks flag a regression", async ({ page, belay }) => {
  await openFinishedGoal(page, belay, [fix, claim]);
  await link(page).click();
  await button(page, "New schedule").click();
  await page.getByRole("radio", { name: "Recheck a goal" }).check();
  await combobox(page, "When").selectOption("At an interval");
  await combobox(page, "Finished goal").selectOption("Fix the greeting (greeter)");
  await button(page, "Add schedule").click();
  await button(page, "Run now").click();
  await expect(runs(page)).toHaveText([/Checks pass/]);

  belay.write("greeting.txt", "bye\n");
  await button(page, "Run now").click();
  await expect(runs(page)).toHaveText([/Regression/, /Checks pass/]);
  await expect(page.getByRole("alert")).toContainText(`${check} has stopped passing`);
  await expect(link(page)).toContainText("Regression");
  await expectAccessible(page);
  await button(page, "Open the goal").click();
  await expect(region(page, "Result")).toContainText("No longer passing");
});

test("a schedule is shown whole and edited, and says when its pool is gone", async ({ page, belay }) => {
  await openSchedules(page, belay);
  await belay.call("POST", "/pools", { name: "night", models: ["local:scripted"] });
  const goal = { objective: "Tidy up\nand mind the tests", checks: [check], max_tokens: 5000 };
  const task = { workspace: belay.project, model: "pool:night", goal };
  const { id } = await belay.call<Schedule>("POST", "/schedules", { timing: { every_seconds: 7200 }, task });
  await expect(region(page, "Tidy up")).toContainText(/and mind the tests.*grep hello.*pool:night/);
  await button(page, "Edit").click();
  await textbox(page, "Objective").fill("Sweep");
  await combobox(page, "Unit").selectOption("Days");
  await button(page, "Save").click();
  await expect(region(page, "Sweep")).toBeVisible();
  expect(await belay.call<Schedule>("GET", `/schedules/${id}`)).toMatchObject({
    timing: { every_seconds: 172_800 },
    task: { model: "pool:night", goal: { checks: [check], max_tokens: 5000 } },
  });

  await page.getByRole("link", { name: "Settings", exact: true }).click();
  await button(page, "Remove the pool night").click();
  await expect(page.getByText("These schedules need it, and will fail: “Sweep”.")).toBeVisible();
  await button(page, "Remove").click();
  await link(page).click();
  await expect(region(page, "Sweep")).toContainText('Its next run will fail. There is no pool named "night".');
  await expect(region(page, "Sweep")).not.toContainText("belay provider");
});
