import { useState } from "react";
import { useModels } from "../../api/models";
import type { Setup } from "../../api/types";
import { Suggest, type SuggestProps } from "../../ui/Suggest";
import { agentSuggestion, poolSuggestion, suggestionOf, usualFirst } from "./describe";

interface Props extends Omit<SuggestProps, "options" | "empty"> {
  setup: Setup;
  /** Set where a pool cannot stand for a model. */
  noPools?: boolean;
  withAgents?: boolean;
}

/** A model's or a pool's name. The providers are asked for their lists only once the user comes to the input. */
export function ModelInput({ setup, noPools, withAgents, ...input }: Props) {
  const [wanted, setWanted] = useState(false);
  const { models, pending, error } = useModels(setup, wanted);
  const options = [
    ...(noPools ? [] : setup.pools.map(poolSuggestion)),
    ...usualFirst(models).map(suggestionOf),
    ...(withAgents ? setup.agents.map(agentSuggestion) : []),
  ];
  const missing = models.length === 0 && error ? error.message : "Not in the list. It will be used as typed.";
  const empty = pending ? "Asking for the models…" : missing;
  return <Suggest {...input} options={options} empty={empty} onFocus={() => setWanted(true)} />;
}
