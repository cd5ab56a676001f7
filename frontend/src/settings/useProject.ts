import { redirect, useRoute } from "../shell/route";

/** The project that the settings are showing. It is in the address, so it outlasts a reload and a change of section. */
export function useProject() {
  const route = useRoute();
  const { section, project } = route.screen === "settings" ? route : {};
  return [project, (project?: string) => redirect({ screen: "settings", section, project })] as const;
}
