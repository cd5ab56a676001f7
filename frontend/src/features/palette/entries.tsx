import { ArrowRight, ListChecks, Settings } from "lucide-react";
import type { ReactNode } from "react";
import type { SearchHit, Summary } from "../../api/types";
import { folderName } from "../../ui/format";
import { Keys } from "../../ui/Keys";
import { navigate, openBacklog, openSettings } from "../../ui/route";
import type { Commands } from "../../ui/shortcuts";
import { commands, shortcuts } from "../../ui/shortcuts";
import { StatusShape, statuses } from "../../ui/status";
import { sections } from "../settings/sections";
import { actionsOn, sessionRefOf } from "../sidebar/actions";

/** One thing that the palette offers. */
export interface Entry {
  key: string;
  icon: ReactNode;
  label: string;
  aside?: ReactNode;
  snippet?: SearchHit["snippet"];
  run: () => void;
}

/** Makes a test of whether a text holds every word of a query. */
export function matcher(query: string) {
  const words = query.toLowerCase().split(/\s+/);
  return (text: string) => words.every((word) => text.toLowerCase().includes(word));
}

export function actionEntries(run: Commands, open?: Summary): Entry[] {
  const general = commands
    .filter((command) => command !== "palette")
    .map((command) => ({
      key: command,
      icon: <ArrowRight />,
      label: shortcuts[command].label,
      aside: <Keys command={command} />,
      run: run[command],
    }));
  const particular = (open ? actionsOn(sessionRefOf(open)) : [])
    .filter(({ disabled }) => !disabled)
    .map(({ label, icon: Icon, run }) => ({ key: label, icon: <Icon />, label, aside: open?.title, run }));
  return [...general, ...particular];
}

/** Pages whose name matches come before those that only hold such a topic. */
export function settingsEntries(matches: (text: string) => boolean, project?: string): Entry[] {
  const byName = sections.filter(({ label }) => matches(`Settings ${label}`));
  const byTopic = sections.filter(({ label, topics }) => matches(`Settings ${label} ${topics}`));
  const pages = [...new Set([...byName, ...byTopic])];
  return pages.map(({ id, label }) => ({ key: id, icon: <Settings />, label, run: () => openSettings(id, project) }));
}

export const backlogEntry = (project: string): Entry => ({
  key: project,
  icon: <ListChecks />,
  label: `Backlog of ${folderName(project)}`,
  aside: project,
  run: () => openBacklog(project),
});

const placeOf = ({ workspace, archived }: Summary) => (archived ? `${workspace.name} · archived` : workspace.name);

export const sessionEntry = (session: Summary): Entry => ({
  key: session.id,
  icon: <StatusShape status={session.status} reason={session.reason} />,
  label: session.title,
  aside: `${statuses[session.status].word} · ${placeOf(session)}`,
  run: () => navigate({ screen: "session", id: session.id }),
});

const sources: Record<SearchHit["source"], string> = {
  title: "Title",
  objective: "Objective",
  user: "You",
  model: "The agent",
  tool: "Tool call",
};

export function hitEntry({ session, seq, source, snippet }: SearchHit): Entry {
  const entry = { ...sessionEntry(session), key: `${session.id}/${seq}`, snippet };
  const aside = `${sources[source]} · ${placeOf(session)}`;
  // A match in the title has no position in the conversation to open at.
  if (source === "title") return { ...entry, aside };
  return { ...entry, aside, run: () => navigate({ screen: "session", id: session.id, tab: "activity", at: seq }) };
}
