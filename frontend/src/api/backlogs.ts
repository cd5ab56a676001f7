import { queryOptions, useMutation } from "@tanstack/react-query";
import { queryClient, refresh } from "./cache";
import { api } from "./client";
import { throttle } from "./throttle";
import type { Backlog, Update } from "./types";

const keys = { backlog: ["backlog"], attempts: ["attempts"] };

/** The feed cannot tell of a run whose process has died. */
const whileRunning = 5000;

export const backlogsQuery = queryOptions({
  queryKey: ["backlogs"],
  queryFn: async () => (await api.listBacklogs()).backlogs,
  refetchInterval: ({ state }) => state.data?.some(({ running }) => running) && whileRunning,
});

export const backlogQuery = (project: string) =>
  queryOptions({
    queryKey: [...keys.backlog, project],
    queryFn: () => api.getBacklog(project),
    refetchInterval: ({ state }) => state.data?.running && whileRunning,
    gcTime: 0,
  });

export const attemptsQuery = (id: string) =>
  queryOptions({ queryKey: [...keys.attempts, id], queryFn: () => api.getAttempts(id), gcTime: 0 });

export const refreshBacklog = () => refresh(keys.backlog);

/** An operation on a backlog, pending until the screen shows what came of it. */
export function useBacklogAction<Input = void, Reply = unknown>(act: (input: Input) => Promise<Reply>) {
  return useMutation({ mutationFn: act, onSettled: refreshBacklog });
}

// A fetch reads every goal's session, and work is logged many times a second.
const everyMillis = 1000;
const refreshList = throttle(() => refresh(backlogsQuery.queryKey), everyMillis);
const refreshRows = throttle(refreshBacklog, everyMillis);
const refreshAttempts = throttle(() => refresh(keys.attempts), everyMillis);

/** The rows of a backlog, and attempts, follow their sessions. */
export function followBacklogs(updates: Update[], changed = false) {
  const updated = new Set(updates.filter(({ summary, deleted }) => summary || deleted).map((u) => u.session_id));
  // One that is still being fetched may name any session.
  const isShown = queryClient
    .getQueriesData<Backlog>({ queryKey: keys.backlog })
    .some(([, backlog]) => backlog?.items.some(({ session_id }) => !session_id || updated.has(session_id)) ?? true);
  if (changed) refreshList();
  if (changed || (updated.size > 0 && isShown)) refreshRows();
  if (updated.size > 0) refreshAttempts();
}
