import { expect, type Page } from "@playwright/test";
import type { Activity } from "../src/api/types";
import type { Turn } from "./belay";
import {
  activity,
  button,
  claim,
  expectAccessible,
  expectIdle,
  fix,
  openChat,
  openFinishedGoal,
  send,
  shell,
  tab,
  test,
} from "./fixtures";

const words = (page: Page, text: string) => activity(page).getByText(text, { exact: true });

test("earlier rounds are a line each, and open by keyboard to code and diffs", async ({ page, belay, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.setViewportSize({ width: 900, height: 860 });
  const code = 'const greeting = "<b>hello</b>";';
  await openFinishedGoal(page, belay, [{ ...claim, say: `Like this:\n\n\`\`\`js\n${code}\n\`\`\`` }, fix, claim]);
  await tab(page, "Activity").click();
  const first = activity(page).getByRole("button", { name: /^Round 1.*the check failed/ });
  await expect(first).toHaveAttribute("aria-expanded", "false");
  await expect(activity(page)).not.toContainText("Like this");

  await first.press("Enter");
  await expect(activity(page).locator(".hljs-keyword")).toHaveText("const");
  await button(page, "Copy the code").click();
  await expect(activity(page)).toContainText("Copied.");
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(code);
  await activity(page).locator("summary", { hasText: "greeting.txt+1" }).press("Enter");
  await expect(activity(page).locator(".diff-line.ok")).toHaveText("+hello");
  await expectAccessible(page);
});

test("text from the model and from commands stays text, while they run and after", async ({ page, belay, context }) => {
  const requested: string[] = [];
  page.on("request", (request) => request.url().startsWith(belay.modelUrl) && requested.push(request.url()));
  const html = '<img src="x" onerror="document.title=1"><script>document.title=1</script>';
  const links = `![chart](${belay.modelUrl}/a.png) [**go**](javascript:void(0)) [file](file:///a) [mail](mailto:a@example.com)`;
  const print = String.raw`printf '\033]0;title\007\033[31m<i>red</i>\033[0m\n10%%\r99%%\n'`;
  await openChat(page, belay, [
    { ...shell(`${print}; until [ -e go ]; do sleep 0.05; done`), say: `${html}\n\n${links}` },
    { hang: html },
  ]);
  const output = activity(page).locator("pre");
  await expect.poll(() => output.textContent()).toBe("<i>red</i>\n99%");
  belay.write("go", "");
  await activity(page).locator("summary").click();
  await expect.poll(() => output.textContent()).toMatch(/done\n<i>red<\/i>\n99%\n?$/);
  await expect(words(page, html)).toHaveCount(2);
  await expect(activity(page).locator("strong")).toHaveText("go");
  await expect(activity(page).locator("img, script, i")).toHaveCount(0);
  await expect(activity(page).getByRole("link")).toHaveText(["Image: chart", "mail"]);
  expect(requested).toEqual([]);

  const [here, opening] = [page.url(), context.waitForEvent("page")];
  await words(page, "Image: chart").click();
  await expect(await opening).toHaveURL(`${belay.modelUrl}/a.png`);
  await expect(page).toHaveURL(here);
});

test("a long session draws what is near, keeps the reader's place, and opens at any event", async ({ page, belay }) => {
  const step = (n: number): Turn => ({ say: `Step ${n}.`, call: "list_files", args: { glob: `${n}*` } });
  const steps = Array.from({ length: 110 }, (_, n) => step(n));
  const id = await openChat(page, belay, [...steps, { say: "End." }, { say: "More." }]);
  await expect(words(page, "End.")).toBeInViewport();
  await expectIdle(belay, id);
  await page.reload();
  await expect(words(page, "End.")).toBeInViewport();
  expect(await activity(page).getByText(/^Step/).count()).toBeLessThan(30);

  await expect(async () => {
    await activity(page).press("Home");
    await expect(words(page, "Step 0.")).toBeInViewport({ timeout: 300 });
  }).toPass({ intervals: [0] });
  await send(page, "Go on");
  await expect.poll(() => belay.modelRequests()).toContain("Go on");
  await expectIdle(belay, id);
  await expect(words(page, "Step 0.")).toBeInViewport();
  await button(page, "Jump to latest").click();
  await expect(words(page, "More.")).toBeInViewport();

  const { items } = await belay.call<Activity>("GET", `/sessions/${id}/activity?after=0`);
  await page.goto(`${belay.url}/#/session/${id}/activity?at=${items.find(({ text }) => text === "Step 20.")?.seq}`);
  const marked = activity(page).locator("[aria-current]");
  await expect(marked).toHaveText("Step 20.");
  await expect(marked).toBeInViewport();
  await expect(marked).toBeFocused();
});
