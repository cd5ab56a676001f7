import type { Setup } from "../api/types";

/** Reads PROVIDER:MODEL. Any other name, colons and all, is a model of the default provider. */
export function splitModel(text: string, setup: Pick<Setup, "model" | "providers">) {
  const providerOf = (model: string) => setup.providers.find(({ name }) => model.startsWith(`${name}:`));
  const named = providerOf(text);
  if (named) return { name: named.name, model: text.slice(named.name.length + 1) };
  return { name: (providerOf(setup.model) ?? setup.providers[0])?.name, model: text };
}
