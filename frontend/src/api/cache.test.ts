import { QueryObserver } from "@tanstack/react-query";
import { expect, onTestFinished, test, vi } from "vitest";
import { queryClient, refresh } from "./cache";

test("news during a fetch leads to exactly one more, and cancels nothing", async () => {
  const answers: ((value: string) => void)[] = [];
  const queryKey = ["thing"];
  const queryFn = () => new Promise<string>((resolve) => answers.push(resolve));
  onTestFinished(new QueryObserver(queryClient, { queryKey, queryFn }).subscribe(() => {}));

  const refreshed = Promise.all([refresh(queryKey), refresh(queryKey), refresh(queryKey)]);
  answers[0]?.("old");
  await vi.waitFor(() => expect(answers).toHaveLength(2));
  expect(queryClient.getQueryData(queryKey)).toBe("old");

  answers[1]?.("new");
  await refreshed;
  expect(queryClient.getQueryData(queryKey)).toBe("new");
  expect(answers).toHaveLength(2);
});
