import { expect, onTestFinished, test, vi } from "vitest";
import { throttle } from "./throttle";

test("a burst of calls acts at its start and once after it", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const act = vi.fn();
  const call = throttle(act, 1000);
  for (let i = 0; i < 200; i++) call();
  expect(act).toHaveBeenCalledTimes(1);
  vi.runAllTimers();
  expect(act).toHaveBeenCalledTimes(2);
});
