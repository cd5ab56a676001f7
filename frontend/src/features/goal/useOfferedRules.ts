import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../../api/client";
import type { Mode, Setup } from "../../api/types";

/** The rules that Belay offers for work with no sandbox, and those of them that the user has ticked. */
export function useOfferedRules(setup: Setup, permissions: Mode, workspace: string | undefined, checks: string[]) {
  const [ticked, choose] = useState<string[]>([]);
  const wanted = Boolean(setup.no_sandbox) && permissions === "auto" && workspace !== undefined;
  const { data } = useQuery({
    queryKey: ["offered-rules", workspace, checks],
    queryFn: () => api.offerRules({ workspace: workspace ?? "", permissions, checks }),
    placeholderData: keepPreviousData,
    enabled: wanted,
  });
  const offered = wanted ? (data?.rules ?? []) : [];
  return { offered, chosen: ticked.filter((rule) => offered.includes(rule)), onChange: choose };
}
