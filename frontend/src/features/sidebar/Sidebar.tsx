import { FolderOpen, Search, Settings } from "lucide-react";
import { host } from "../../api/host";
import { Button } from "../../ui/Button";
import { ariaKeys, Keys } from "../../ui/Keys";
import { hrefOf, type Route, sessionOf } from "../../ui/route";
import type { Commands } from "../../ui/shortcuts";
import { useCurrentProject } from "../../ui/useProject";
import { useStoredState } from "../../ui/useStoredState";
import { BacklogLinks } from "../backlog/BacklogLinks";
import { SchedulesLink } from "../schedules/SchedulesLink";
import { ProjectFilter, useProjects } from "./ProjectFilter";
import { SessionList } from "./SessionList";
import "./Sidebar.css";

export function Sidebar({ route, commands }: { route: Route; commands: Commands }) {
  const project = useCurrentProject(route);
  const projects = useProjects();
  const [narrowed, narrow] = useStoredState("sidebar-project", "");
  const only = projects.length > 1 && projects.includes(narrowed) ? narrowed : undefined;
  return (
    <aside className="sidebar">
      <div className="row sidebar-top">
        <b className="grow">Belay</b>
        <Button variant="main" onClick={commands.new}>
          New goal
        </Button>
      </div>
      <button
        type="button"
        className="row sidebar-search"
        aria-haspopup="dialog"
        aria-keyshortcuts={ariaKeys("palette")}
        onClick={commands.palette}
      >
        <Search />
        <span className="grow">Search</span>
        <Keys command="palette" />
      </button>
      {projects.length > 1 && (
        <ProjectFilter projects={projects} value={only} onChange={(path) => narrow(() => path)} />
      )}
      <SessionList project={only} openId={sessionOf(route)} onNext={commands.next} />
      <button type="button" className="row sidebar-folder" onClick={commands.open}>
        <FolderOpen />
        {host.folders ? "Drop or pick a folder" : "Pick a folder"}
      </button>
      <BacklogLinks route={route} only={only} current={project} />
      <SchedulesLink open={route.screen === "schedules"} />
      <a
        className="row sidebar-link dim"
        href={hrefOf({ screen: "settings", project })}
        aria-current={route.screen === "settings" ? "page" : undefined}
      >
        <Settings />
        Settings
      </a>
    </aside>
  );
}
