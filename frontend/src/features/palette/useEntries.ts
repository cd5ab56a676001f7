import { useQuery } from "@tanstack/react-query";
import { searchQuery, sessionsQuery } from "../../api/queries";
import { plural } from "../../ui/format";
import { useDebounced } from "../../ui/hooks";
import { sessionOf, useRoute } from "../../ui/route";
import type { Commands } from "../../ui/shortcuts";
import { useCurrentProject } from "../../ui/useProject";
import { byLatestChange } from "../sidebar/groups";
import { useProjects } from "../sidebar/ProjectFilter";
import { actionEntries, backlogEntry, hitEntry, matcher, sessionEntry, settingsEntries } from "./entries";

const maxSessions = 6;
const settleMillis = 120;

/** What the palette offers for a query, under headings, and a sentence on how the search stands. */
export function useEntries(query: string, commands: Commands) {
  const route = useRoute();
  const project = useCurrentProject(route);
  const { data: sessions = [] } = useQuery(sessionsQuery);
  // Hits for an earlier query are never shown, as Enter would open one.
  const settled = useDebounced(query, settleMillis) === query;
  const { data: found, error } = useQuery({ ...searchQuery(query), enabled: settled && query !== "" });

  const matches = matcher(query);
  const open = sessions.find(({ id }) => id === sessionOf(route));
  const named = sessions
    .filter((s) => (query ? matches(`${s.title} ${s.workspace.name}`) : s !== open && s.group !== "archived"))
    .sort(byLatestChange)
    .slice(0, query ? undefined : maxSessions);
  // A session is listed once: by its name if that matches, and else by its newest match.
  const seen = new Set(named.map(({ id }) => id));
  const hits = found?.hits.filter(({ session }) => !seen.has(session.id) && seen.add(session.id));
  const backlogs = useProjects()
    .map(backlogEntry)
    .filter(({ label }) => matches(label));
  // Hits arrive late, so they come last and move nothing.
  const groups = [
    { title: "Actions", items: actionEntries(commands, open).filter(({ label }) => matches(label)) },
    { title: "Sessions", items: named.map(sessionEntry) },
    { title: "Backlogs", items: backlogs.slice(0, query ? undefined : maxSessions) },
    { title: "Settings", items: settingsEntries(matches, project) },
    { title: "In conversations", items: hits?.map(hitEntry) ?? [] },
  ].filter(({ items }) => items.length > 0);

  const count = groups.flatMap(({ items }) => items).length;
  const standing = () => {
    if (!query) return "Type to search every conversation.";
    if (error) return `Conversations cannot be searched. ${error.message}`;
    if (!found) return "Searching…";
    if (count === 0) return "Nothing has all of those words. Try fewer, or only their first letters.";
    return found.more ? "These are the newest matches. Add a word to find older ones." : plural(count, "result");
  };
  return { groups, standing: standing(), failed: error !== null };
}
