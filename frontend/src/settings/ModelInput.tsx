import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { modelsQuery } from "../api/queries";
import type { Setup } from "../api/types";
import { Suggest, type SuggestProps } from "../ui/Suggest";

/** A model's name. The providers are asked for their lists only once the user comes to the input. */
export function ModelInput({ setup, ...input }: { setup: Setup } & Omit<SuggestProps, "options" | "empty">) {
  const [wanted, setWanted] = useState(false);
  const { data, error } = useQuery({ ...modelsQuery(setup), enabled: wanted });
  const empty = error?.message ?? (data ? "Not in the list. It will be used as typed." : "Asking for the models…");
  return <Suggest {...input} options={data ?? []} empty={empty} onFocus={() => setWanted(true)} />;
}
