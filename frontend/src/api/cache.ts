import { hashKey, QueryClient, type QueryKey } from "@tanstack/react-query";

// The backend is on this computer, so it answers even when the network is down.
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { networkMode: "always", retry: false },
    mutations: { networkMode: "always" },
  },
});

const queued = new Map<string, Promise<void>>();

/**
 * Fetches again what is on screen. A fetch under way may predate the news, yet cancelling it would starve a busy
 * session of answers: it finishes, and one more follows for all the calls made meanwhile.
 */
export function refresh(queryKey: QueryKey): Promise<void> {
  const hash = hashKey(queryKey);
  const join = { cancelRefetch: false };
  const next =
    queued.get(hash) ??
    queryClient.refetchQueries({ queryKey, fetchStatus: "fetching" }, join).then(() => {
      queued.delete(hash);
      return queryClient.invalidateQueries({ queryKey }, join);
    });
  queued.set(hash, next);
  return next;
}
