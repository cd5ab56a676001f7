import type { ScheduleTiming } from "../../api/types";

export const repeats = {
  daily: "Every day",
  weekdays: "Every weekday",
  weekly: "Every week",
  interval: "At an interval",
  once: "Once",
  cron: "By a cron expression",
};

export const weekdays = {
  MON: "Monday",
  TUE: "Tuesday",
  WED: "Wednesday",
  THU: "Thursday",
  FRI: "Friday",
  SAT: "Saturday",
  SUN: "Sunday",
};

export const units = { minutes: "Minutes", hours: "Hours", days: "Days" };
const seconds = { minutes: 60, hours: 3600, days: 86_400 };

/** A timing as a form holds it. Each choice keeps its values while another is tried. */
export interface When {
  repeat: keyof typeof repeats;
  time: string;
  weekday: keyof typeof weekdays;
  count: string;
  unit: keyof typeof units;
  at: string;
  cron: string;
  zone: string;
}

export const blankWhen = (): When => ({
  repeat: "daily",
  time: "09:00",
  weekday: "MON",
  count: "1",
  unit: "hours",
  at: "",
  cron: "",
  zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
});

/** The timing as the backend takes it, or nothing while a field is empty. */
export function timingOf(when: When): ScheduleTiming | undefined {
  const zone = when.zone.trim();
  switch (when.repeat) {
    case "interval":
      return when.count ? { every_seconds: Math.round(Number(when.count) * seconds[when.unit]) } : undefined;
    case "once":
      return when.at ? { at: when.at, zone } : undefined;
    case "cron":
      return when.cron.trim() ? { cron: when.cron, zone } : undefined;
    default: {
      const [hour, minute] = when.time.split(":").map(Number);
      const weekly = (Object.keys(weekdays).indexOf(when.weekday) + 1) % 7;
      const days = { daily: "*", weekdays: "1-5", weekly }[when.repeat];
      return when.time ? { cron: `${minute} ${hour} * * ${days}`, zone } : undefined;
    }
  }
}

/** The form that gives a timing. */
export function whenOf({ at, cron, every_seconds: every, zone = "" }: ScheduleTiming): When {
  if (every) {
    const unit = (["days", "hours"] as const).find((name) => every % seconds[name] === 0) ?? "minutes";
    return { ...blankWhen(), repeat: "interval", unit, count: String(every / seconds[unit]) };
  }
  const when = { ...blankWhen(), zone, cron: cron ?? "" };
  if (at) return { ...when, repeat: "once", at: at.replace(" ", "T") };
  const [, minute = "", hour = "", days] = cron?.match(/^([1-5]?\d) (1?\d|2[0-3]) \* \* (\*|1-5|[0-6])$/) ?? [];
  if (!days) return { ...when, repeat: "cron" };
  const time = `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`;
  if (days === "*" || days === "1-5") return { ...when, time, repeat: days === "*" ? "daily" : "weekdays" };
  const names = Object.keys(weekdays) as When["weekday"][];
  return { ...when, time, repeat: "weekly", weekday: names.at(Number(days) - 1) ?? "MON" };
}
