import { useQuery } from "@tanstack/react-query";
import { ListChecks } from "lucide-react";
import { useSyncExternalStore } from "react";
import { backlogsQuery } from "../../api/backlogs";
import { folderName } from "../../ui/format";
import { hrefOf, type Route } from "../../ui/route";
import { byLatestRun, unseen } from "./seen";
import "../../ui/status.css";

/** The palette has the rest. */
const most = 3;

interface Props {
  route: Route;
  /** The project that the sidebar is narrowed to. */
  only?: string;
  /** That of the open screen. */
  current?: string;
}

/** The sidebar's links to backlogs. */
export function BacklogLinks({ route, only, current }: Props) {
  const { data: backlogs = [] } = useQuery(backlogsQuery);
  const fresh = useSyncExternalStore(unseen.subscribe, unseen.get);
  const recent = backlogs
    .filter(({ goals }) => goals > 0)
    .sort(byLatestRun)
    .slice(0, most)
    .map(({ workspace }) => workspace.path);
  const all = [...new Set([...recent, ...fresh, ...(current ? [current] : [])])];
  const projects = only ? [only] : all.length > 0 ? all : [undefined];
  return projects.map((project) => (
    <a
      key={project ?? ""}
      className="row sidebar-link dim"
      href={hrefOf({ screen: "backlog", project })}
      title={project}
      aria-current={route.screen === "backlog" && route.project === project ? "page" : undefined}
    >
      <ListChecks />
      <span className="grow clip">Backlog{project && ` of ${folderName(project)}`}</span>
      {project && fresh.includes(project) && <span className="pill need">New</span>}
      {backlogs.some(({ workspace, running }) => running && workspace.path === project) && (
        <span className="pill run">Running</span>
      )}
    </a>
  ));
}
