import { useEffectEvent, useLayoutEffect } from "react";
import { queryClient } from "../api/cache";
import { host } from "../api/host";
import { sessionsQuery } from "../api/queries";
import { nextDecision } from "../features/sidebar/groups";
import { onMac } from "../ui/Keys";
import { closeOverlay, overlay } from "../ui/overlay";
import { navigate, type Route, sessionOf } from "../ui/route";
import { type Command, type Commands, commandFor } from "../ui/shortcuts";
import { showToast } from "../ui/Toast";
import { useCurrentProject } from "../ui/useProject";

function goToNextDecision(openId?: string) {
  queryClient.ensureQueryData(sessionsQuery).then((sessions) => {
    const next = nextDecision(sessions, openId);
    if (!next) showToast("Nothing needs you.");
    else if (next.id === openId) showToast("No other session needs you.");
    else navigate({ screen: "session", id: next.id });
  }, showToast);
}

/** What each command does. It also answers their keys and the native menus. */
export function useCommands(route: Route, pickFolder: () => void): Commands {
  const project = useCurrentProject(route);
  const commands: Commands = {
    new: () => navigate({ screen: "new" }),
    open: pickFolder,
    settings: () => navigate({ screen: "settings", project }),
    palette: () => overlay.set({ dialog: "palette" }),
    next: () => goToNextDecision(sessionOf(route)),
    schedules: () => navigate({ screen: "schedules" }),
    shortcuts: () => overlay.set({ dialog: "shortcuts" }),
  };
  const run = useEffectEvent((command: Command) => {
    const open = overlay.get()?.dialog;
    if (open === "palette" || open === "shortcuts") closeOverlay();
    // Any other dialog may hold typed text, which leaving the screen would lose.
    else if (document.querySelector(".dialog")) return;
    if (command !== open) commands[command]();
  });
  // The window's keys belong to its menus. On Windows the page hears them too, and must not answer as well.
  // A plain effect would come late for a key pressed as the first screen appears.
  useLayoutEffect(() => (host.onMenu ?? onKeys)((command) => run(command as Command)), []);
  return commands;
}

function onKeys(run: (command: Command) => void) {
  const listener = (event: KeyboardEvent) => {
    const command = commandFor(event, onMac);
    if (!command) return;
    event.preventDefault();
    if (!event.repeat) run(command);
  };
  window.addEventListener("keydown", listener, { capture: true });
  return () => window.removeEventListener("keydown", listener, { capture: true });
}
