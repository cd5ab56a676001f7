import { queryOptions, useQueries } from "@tanstack/react-query";
import { api } from "./client";
import type { Setup } from "./types";

/** Prefixes of query keys, for refreshing several queries at once. */
export const modelKeys = { health: ["health"], lists: ["models"] };

/**
 * The models of every provider, by the names that a session takes. Each is asked by itself, so that one which
 * hangs hides none of the others' models.
 */
export function useModels({ providers }: Setup, enabled = true) {
  const lists = useQueries({
    queries: (providers.length > 0 ? providers : [undefined]).map((provider) => ({
      queryKey: [...modelKeys.lists, provider],
      staleTime: 60_000,
      enabled,
      async queryFn() {
        const { models } = await api.listModels({ name: provider?.name });
        return provider ? models.map((model) => ({ ...model, id: `${provider.name}:${model.id}` })) : models;
      },
    })),
  });
  return {
    models: lists.flatMap(({ data }) => data ?? []),
    pending: lists.some(({ isPending }) => isPending),
    error: lists.find(({ error }) => error)?.error,
  };
}

/** What an outside agent offers. Asking starts the agent, so this is never refetched automatically. */
export const agentModelsQuery = (name: string) =>
  queryOptions({
    queryKey: ["agent models", name],
    queryFn: () => api.listModels({ name }),
    staleTime: 600_000,
    refetchOnWindowFocus: false,
  });

export const installedAgentsQuery = queryOptions({
  queryKey: ["installed agents"],
  queryFn: async () => (await api.listAgents()).agents,
});

/** The feed does not carry health, so it is asked for while it is on a visible page. */
export const healthQuery = queryOptions({
  queryKey: modelKeys.health,
  queryFn: async () => (await api.getHealth()).choices,
  refetchInterval: 2000,
  gcTime: 0,
});

/** The window and the price that are in force for a model. */
export const factsQuery = (model: string) =>
  queryOptions({
    queryKey: [...modelKeys.health, model],
    queryFn: async () => (await api.getHealth(model)).choices[0]?.members[0] ?? null,
    gcTime: 0,
  });
