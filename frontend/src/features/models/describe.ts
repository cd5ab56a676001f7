import type { Listing, ModelSettings, NamedPool, OutsideAgent, Price } from "../../api/types";
import { compact, plural } from "../../ui/format";
import type { Suggestion } from "../../ui/Suggest";

export const poolPrefix = "pool:";

export const efforts: Record<NonNullable<ModelSettings["effort"]>, string> = {
  none: "None",
  minimal: "Minimal",
  low: "Low",
  medium: "Medium",
  high: "High",
  xhigh: "Very high",
  max: "Maximum",
};

const joined = (parts: (string | number | false | undefined)[]) => parts.filter(Boolean).join(" · ");

export function suggestionOf({ id, name, window, price, deprecated, retires }: Listing): Suggestion {
  const repeats = id === name || id.endsWith(`:${name}`);
  const note = joined([
    !repeats && name,
    window && `${compact(window)} tokens`,
    price && `$${price.input} in, $${price.output} out`,
    deprecated && (retires ? `shuts down ${retires}` : "deprecated"),
  ]);
  return { value: id, note };
}

/** Lists also hold models for speech and embeddings, so those with a price come first. */
export function usualFirst(models: Listing[]): Listing[] {
  const rank = ({ price, deprecated }: Listing) => (price && !deprecated ? 0 : 1);
  return models.toSorted((a, b) => rank(a) - rank(b));
}

export function poolSuggestion({ name, models }: NamedPool): Suggestion {
  return { value: poolPrefix + name, note: plural(models.length, "model") };
}

export const agentSuggestion = ({ name }: OutsideAgent): Suggestion => ({ value: name, note: "outside agent" });

export function describePrice(price?: Price): string {
  return price ? `$${price.input} in, $${price.output} out per million tokens` : "price unknown";
}

export function describeSettings({ window, max_output, effort, images, price, channels }: ModelSettings): string {
  return joined([
    window && `${compact(window)} window`,
    max_output && `replies up to ${compact(max_output)}`,
    effort && `reasoning: ${efforts[effort].toLowerCase()}`,
    images !== undefined && (images ? "sees images" : "no images"),
    price && describePrice(price),
    channels?.length && `falls back on ${channels.join(", ")}`,
  ]);
}
