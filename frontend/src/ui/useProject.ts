import { useQuery } from "@tanstack/react-query";
import { sessionsQuery } from "../api/queries";
import { type Route, redirect, sessionOf, useRoute } from "./route";

/** The project that the settings are showing. It is in the address, so it outlasts a reload and a change of section. */
export function useProject() {
  const route = useRoute();
  const { section, project } = route.screen === "settings" ? route : {};
  return [project, (project?: string) => redirect({ screen: "settings", section, project })] as const;
}

/** The project that the settings should open on: that of the open screen. */
export function useCurrentProject(route: Route): string | undefined {
  const { data } = useQuery({
    ...sessionsQuery,
    select: (sessions) => sessions.find(({ id }) => id === sessionOf(route))?.project,
  });
  return route.screen === "settings" || route.screen === "backlog" ? route.project : data;
}
