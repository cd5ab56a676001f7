import { queryOptions } from "@tanstack/react-query";
import { queryClient } from "./cache";
import { api } from "./client";
import type { Extensions } from "./types";

/** What bears on a project or, with none, on every project. The feed does not carry it. */
export const extensionsQuery = (project?: string) =>
  queryOptions({ queryKey: ["extensions", project], queryFn: () => api.listExtensions(project), gcTime: 0 });

/** Puts an operation's reply on the screen, where no older look that is still on its way can overwrite it. */
export async function showExtensions(project: string | undefined, extensions: Extensions) {
  const { queryKey } = extensionsQuery(project);
  await queryClient.cancelQueries({ queryKey });
  queryClient.setQueryData(queryKey, extensions);
}
