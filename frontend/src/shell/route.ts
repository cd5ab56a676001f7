import { useSyncExternalStore } from "react";

export type Route =
  | { screen: "new"; folder?: string }
  | { screen: "schedules"; adding?: boolean }
  | { screen: "settings"; section?: string }
  | { screen: "session"; id: string; tab?: string };

export function parseRoute(hash: string): Route {
  const [path = "", query] = hash.split("?");
  const [, screen, id, tab] = path.split("/");
  if (screen === "schedules") return { screen, adding: id === "new" };
  if (screen === "settings") return { screen, section: id };
  if (screen === "session" && id) return { screen, id, tab };
  return { screen: "new", folder: new URLSearchParams(query).get("folder") ?? undefined };
}

export function hrefOf(route: Route): string {
  switch (route.screen) {
    case "new":
      return route.folder ? `#/new?${new URLSearchParams({ folder: route.folder })}` : "#/new";
    case "schedules":
      return route.adding ? "#/schedules/new" : "#/schedules";
    case "settings":
      return route.section ? `#/settings/${route.section}` : "#/settings";
    case "session":
      return `#/session/${route.id}${route.tab ? `/${route.tab}` : ""}`;
  }
}

export function navigate(route: Route) {
  location.hash = hrefOf(route);
}

/** Like navigate, but Back does not return to the present route. */
export function redirect(route: Route) {
  location.replace(hrefOf(route));
}

export const openFolder = (folder: string) => navigate({ screen: "new", folder });

export const openSettings = (section: string) => navigate({ screen: "settings", section });

export const openSession = ({ session_id }: { session_id: string }) => navigate({ screen: "session", id: session_id });

function subscribe(listener: () => void) {
  window.addEventListener("hashchange", listener);
  return () => window.removeEventListener("hashchange", listener);
}

export function useRoute(): Route {
  return parseRoute(useSyncExternalStore(subscribe, () => location.hash));
}
