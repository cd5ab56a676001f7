import { queryOptions } from "@tanstack/react-query";
import { api } from "./client";
import type { Setup } from "./types";

/** Prefixes of query keys, for refreshing several queries at once. */
export const modelKeys = { health: ["health"] };

/** The models of every provider that answers, by the names that a session takes. */
export const modelsQuery = ({ providers }: Setup) =>
  queryOptions({
    queryKey: ["models", providers],
    staleTime: 60_000,
    async queryFn() {
      if (providers.length === 0) return (await api.listModels({})).models;
      const lists = providers.map(async ({ name }) =>
        (await api.listModels({ name })).models.map((model) => ({ ...model, id: `${name}:${model.id}` })),
      );
      const answered = (await Promise.allSettled(lists)).flatMap((list) =>
        list.status === "fulfilled" ? list.value : [],
      );
      return answered.length > 0 ? answered : (await Promise.all(lists)).flat();
    },
  });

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
