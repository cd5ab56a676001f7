import { expect, test, vi } from "vitest";
import { clock } from "../../ui/format";
import { detailOf } from "./detail";

const until = "2026-06-01T14:20:00Z";
vi.setSystemTime(until);

test("the end of a wait is written as times are on other screens", () => {
  expect(detailOf({ detail: "waiting until 14:20", wait: { until } })).toBe(`waiting until ${clock(until)}`);
  expect(detailOf({ detail: "", wait: { until, cause: "429" } })).toBe(`model unavailable, back at ${clock(until)}`);
});

test("any other detail is the backend's", () => {
  expect(detailOf({ detail: "2 of 3 checks pass" })).toBe("2 of 3 checks pass");
  const detail = "waiting for a background job";
  expect(detailOf({ detail, wait: { until, job: "j1" } })).toBe(detail);
});

test("a wait that ends on another day has its date", () => {
  expect(detailOf({ detail: "", wait: { until: "2026-06-04T14:20:00Z", cause: "429" } })).toMatch(
    /back on .*2026.* at /,
  );
});
