import { expect, test } from "vitest";
import { blankWhen, timingOf, type When, whenOf } from "./timing";

const timing = (part: Partial<When>) => timingOf({ ...blankWhen(), zone: "UTC", ...part });

test("plain choices become cron expressions", () => {
  expect(timing({ repeat: "weekdays", time: "08:05" })).toEqual({ cron: "5 8 * * 1-5", zone: "UTC" });
  expect(timing({ repeat: "weekly", weekday: "MON" })?.cron).toBe("0 9 * * 1");
  expect(timing({ repeat: "weekly", weekday: "SUN" })?.cron).toBe("0 9 * * 0");
});

test("an interval has no zone", () => {
  expect(timing({ repeat: "interval", count: "1.5" })).toEqual({ every_seconds: 5400 });
});

test("an empty field gives no timing", () => {
  expect(timing({ time: "" })).toBeUndefined();
  expect(timing({ repeat: "once" })).toBeUndefined();
});

test.each([
  { cron: "5 7 * * *", zone: "UTC" },
  { cron: "30 23 * * 1-5", zone: "" },
  { cron: "0 9 * * 0", zone: "Asia/Kolkata" },
  { cron: "*/5 9 1 * *", zone: "UTC" },
  { at: "2030-01-31T09:00", zone: "UTC" },
  { every_seconds: 5400 },
])("the form for %o gives it back", (timing) => expect(timingOf(whenOf(timing))).toEqual(timing));
