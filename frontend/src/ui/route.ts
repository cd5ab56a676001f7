import { useSyncExternalStore } from "react";

export type Route =
  | { screen: "new"; folder?: string; chat?: boolean }
  | { screen: "settings"; section?: string; project?: string }
  | { screen: "schedules"; adding?: boolean; editing?: string }
  | { screen: "backlog"; project?: string }
  | { screen: "attempts"; id: string }
  | { screen: "session"; id: string; tab?: string; at?: number };

export function parseRoute(hash: string): Route {
  const [path = "", query] = hash.split("?");
  const [, screen, id, tab] = path.split("/");
  const param = (name: string) => new URLSearchParams(query).get(name) ?? undefined;
  if (screen === "settings") return { screen, section: id, project: param("project") };
  if (screen === "schedules") return { screen, adding: id === "new", editing: param("edit") };
  if (screen === "backlog") return { screen, project: param("project") };
  if (screen === "attempts" && id) return { screen, id };
  if (screen === "session" && id) return { screen, id, tab, at: position(param("at")) };
  return { screen: "new", folder: param("folder"), chat: id === "chat" || undefined };
}

const position = (text = "") => (/^[1-9]\d{0,14}$/.test(text) ? Number(text) : undefined);

export function hrefOf(route: Route): string {
  switch (route.screen) {
    case "new":
      if (route.chat) return "#/new/chat";
      return route.folder ? `#/new?${new URLSearchParams({ folder: route.folder })}` : "#/new";
    case "settings": {
      const path = route.section ? `#/settings/${route.section}` : "#/settings";
      return route.project ? `${path}?${new URLSearchParams({ project: route.project })}` : path;
    }
    case "schedules":
      if (route.editing) return `#/schedules?${new URLSearchParams({ edit: route.editing })}`;
      return route.adding ? "#/schedules/new" : "#/schedules";
    case "backlog":
      return route.project ? `#/backlog?${new URLSearchParams({ project: route.project })}` : "#/backlog";
    case "attempts":
      return `#/attempts/${route.id}`;
    case "session": {
      const path = `#/session/${route.id}${route.tab ? `/${route.tab}` : ""}`;
      return route.at ? `${path}?at=${route.at}` : path;
    }
  }
}

export const sessionOf = (route: Route) => (route.screen === "session" ? route.id : undefined);

export function navigate(route: Route) {
  location.hash = hrefOf(route);
}

/** Like navigate, but Back does not return to the present route. */
export function redirect(route: Route) {
  location.replace(hrefOf(route));
}

export const openFolder = (folder: string) => navigate({ screen: "new", folder });

export const openSettings = (section: string, project?: string) => navigate({ screen: "settings", section, project });

export const openBacklog = (project?: string) => navigate({ screen: "backlog", project });

export const openSession = ({ session_id }: { session_id: string }) => navigate({ screen: "session", id: session_id });

function subscribe(listener: () => void) {
  window.addEventListener("hashchange", listener);
  return () => window.removeEventListener("hashchange", listener);
}

export function useRoute(): Route {
  return parseRoute(useSyncExternalStore(subscribe, () => location.hash));
}
