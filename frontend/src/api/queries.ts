import { queryOptions, useMutation } from "@tanstack/react-query";
import { queryClient, refresh } from "./cache";
import { api } from "./client";
import { catchUp, joinPages } from "./merge";
import { modelKeys } from "./models";
import type { Activity, Session, Setup } from "./types";

/** For data that the feed keeps current. */
export const updatedByFeed = { staleTime: Number.POSITIVE_INFINITY };

export const sessionsQuery = queryOptions({
  ...updatedByFeed,
  queryKey: ["sessions"],
  // Structural sharing compares by index, and would copy every summary whenever a new one comes first.
  structuralSharing: false,
  queryFn: async () => (await api.listSessions()).sessions,
});

/** Never kept, so that a deleted session's words are not found again. */
export const searchQuery = (text: string) =>
  queryOptions({ queryKey: ["search", text], queryFn: ({ signal }) => api.searchSessions(text, signal), gcTime: 0 });

export const sessionQuery = (id: string) =>
  queryOptions({ ...updatedByFeed, queryKey: ["session", id], queryFn: () => api.getSession(id), gcTime: 0 });

export const activityQuery = (id: string) =>
  queryOptions({
    ...updatedByFeed,
    queryKey: ["activity", id],
    // Coming back starts from the latest page, however much happened meanwhile.
    gcTime: 0,
    structuralSharing: false,
    async queryFn({ queryKey }): Promise<Activity> {
      const held = () => queryClient.getQueryData<Activity>(queryKey);
      const news = await catchUp(held()?.last, (after) => api.getActivity(id, { after }));
      return joinPages(held() ?? news, news);
    },
  });

export const settingsQuery = queryOptions({ queryKey: ["settings"], queryFn: api.getSettings });

export const folderQuery = (path: string) =>
  queryOptions({ queryKey: ["folder", path], queryFn: () => api.inspectFolder(path) });

/** A folder with its project's settings. That takes a walk of the whole tree, so it is not for browsing. */
export const projectQuery = (path: string) =>
  queryOptions({ queryKey: ["project", path], queryFn: ({ signal }) => api.inspectProject(path, signal), gcTime: 0 });

/** An operation on a session, pending until the screen shows what came of it. */
export function useSessionAction<Input = void>(id: string, act: (input: Input) => Promise<unknown>) {
  return useMutation({ mutationFn: act, onSettled: () => refresh(sessionQuery(id).queryKey) });
}

/** Puts the session that an operation replied with on the screen, without waiting for a fetch. */
export async function showSession(session: Session) {
  const { queryKey } = sessionQuery(session.session_id);
  await queryClient.cancelQueries({ queryKey }); // one under way would bring back what was before
  queryClient.setQueryData(queryKey, session);
}

/** Puts settings that were just saved on the screen. */
export function showSettings(setup: Setup) {
  queryClient.setQueryData(settingsQuery.queryKey, setup);
  refresh(modelKeys.health);
}

/** An operation that changes the settings. */
export function useSettingsAction<Input = void>(act: (input: Input) => Promise<Setup>) {
  return useMutation({ mutationFn: act, onSuccess: showSettings });
}
