import { QueryObserver } from "@tanstack/react-query";
import { backlogsQuery } from "../../api/backlogs";
import { queryClient } from "../../api/cache";
import { host } from "../../api/host";
import { createStore } from "../../api/store";
import type { BacklogSummary } from "../../api/types";
import { openBacklog, parseRoute, redirect } from "../../ui/route";

const keyOf = ({ workspace }: BacklogSummary) => `backlog-seen:${workspace.path}`;

const isUnseen = (backlog: BacklogSummary) =>
  !backlog.running &&
  backlog.begun > 0 &&
  Boolean(backlog.last_run) &&
  host.kept.get(keyOf(backlog)) !== backlog.last_run;

export const byLatestRun = (a: BacklogSummary, b: BacklogSummary) => (b.last_run ?? "").localeCompare(a.last_run ?? "");

/** The projects whose latest run has ended, and has not been looked at. The latest is first. */
export const unseen = createStore<string[]>([]);

function update() {
  const backlogs = queryClient.getQueryData(backlogsQuery.queryKey) ?? [];
  const route = parseRoute(location.hash);
  const open = backlogs.find(({ workspace }) => route.screen === "backlog" && route.project === workspace.path);
  // A window that was left open overnight has shown nobody anything.
  if (open && document.hasFocus() && isUnseen(open)) host.kept.set(keyOf(open), open.last_run);
  unseen.set(
    backlogs
      .filter(isUnseen)
      .sort(byLatestRun)
      .map(({ workspace }) => workspace.path),
  );
}

/**
 * Makes a night's work the first thing seen: as the window opens, unless that is on something else, and when a run
 * ends while the window stands idle in the background.
 */
export function followNights() {
  const start = parseRoute(location.hash);
  let first = true;
  const follow = ({ data }: { data?: BacklogSummary[] }) => {
    if (!data) return;
    const before = unseen.get();
    update();
    const project = unseen.get().find((path) => !before.includes(path));
    const { screen } = parseRoute(location.hash);
    const isIdle = (screen === "new" || screen === "schedules") && !document.querySelector(".dialog");
    const opensOnNothing = start.screen === "new" && (start.folder ?? project) === project;
    if (project && isIdle && first && opensOnNothing) redirect({ screen: "backlog", project });
    else if (project && isIdle && !first && !document.hasFocus()) openBacklog(project);
    first = false;
  };
  const observer = new QueryObserver(queryClient, backlogsQuery);
  observer.subscribe(follow);
  follow(observer.getCurrentResult()); // a subscriber hears only of changes
  for (const event of ["focus", "hashchange"]) window.addEventListener(event, update);
}
