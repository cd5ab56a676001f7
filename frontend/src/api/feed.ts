import { useSyncExternalStore } from "react";
import { followBacklogs } from "./backlogs";
import { queryClient, refresh } from "./cache";
import { checkpointKeys } from "./checkpoints";
import { contextKeys } from "./context";
import { advance, emptyStream, pendingDraft, type Stream } from "./drafts";
import { host } from "./host";
import { updateList } from "./merge";
import { modelKeys } from "./models";
import type { Outage } from "./platform";
import { activityQuery, sessionQuery, sessionsQuery, settingsQuery } from "./queries";
import { followSchedules } from "./schedules";
import { createStore } from "./store";
import type { Activity, Batch, Update } from "./types";

const outage = createStore<Outage | null>(null);
const streams = createStore<Record<string, Stream>>({});
const outputs = createStore<Record<string, string>>({});

/** Keeps the cache and the drafts current for as long as the page lives. */
export function followFeed() {
  host.watch(applyBatch, outage.set);
}

function applyBatch({ first, updates, instructions = [], memory, schedules, backlogs, settings }: Batch) {
  if (first) {
    // A new connection: anything may have changed, and drafts are sent again from their start.
    outage.set(null);
    streams.set({});
    outputs.set({});
    refresh([]);
  }
  updates.forEach(applyUpdate);
  followSchedules(updates, schedules);
  followBacklogs(updates, backlogs);
  if (settings) {
    refresh(settingsQuery.queryKey);
    refresh(modelKeys.health);
  }
  for (const workspace of instructions) refresh(contextKeys.instructions(workspace));
  if (memory || instructions.length > 0) refresh(checkpointKeys.trees);
  if (memory) {
    refresh(contextKeys.memories);
    refresh(contextKeys.sizes);
  }
}

function applyUpdate(update: Update) {
  const id = update.session_id;
  streams.set({ ...streams.get(), [id]: advance(streams.get()[id] ?? emptyStream, update) });
  if (update.output !== undefined) outputs.set({ ...outputs.get(), [id]: update.output });
  if ((update.draft || update.output !== undefined) && !update.summary && !update.deleted) return;

  // A tree shows each branch with its status.
  const held = queryClient.getQueryData(sessionsQuery.queryKey)?.find((summary) => summary.id === id);
  if (held?.status !== update.summary?.status) refresh(checkpointKeys.trees);
  queryClient.setQueryData(sessionsQuery.queryKey, (list) => list && updateList(list, update));
  // A fetch of the list that is in progress would overwrite the update.
  if (queryClient.isFetching(sessionsQuery)) refresh(sessionsQuery.queryKey);
  refresh(sessionQuery(id).queryKey);
  refresh(activityQuery(id).queryKey);
  refresh([...contextKeys.sizes, id]);
}

export const useOutage = () => useSyncExternalStore(outage.subscribe, outage.get);

const draftsOf = (id: string) => (streams.get()[id] ?? emptyStream).drafts;

export const useDrafts = (id: string) => useSyncExternalStore(streams.subscribe, () => draftsOf(id));

export const useDraft = (id: string, number?: number) =>
  useSyncExternalStore(streams.subscribe, () => draftsOf(id).find((draft) => draft.number === number));

/** Which draft is to be shown after some activity. A token does not change it. */
export const useDraftNumber = (id: string, { last, items }: Activity) =>
  useSyncExternalStore(streams.subscribe, () => pendingDraft(draftsOf(id), last, items)?.number);

/** The last lines of the command that a session is running, or "". */
export const useLiveOutput = (id: string) => useSyncExternalStore(outputs.subscribe, () => outputs.get()[id] ?? "");
