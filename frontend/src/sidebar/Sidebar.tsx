import { useQuery } from "@tanstack/react-query";
import { FolderOpen, Settings } from "lucide-react";
import { memo } from "react";
import { host } from "../api/host";
import { sessionsQuery } from "../api/queries";
import type { Summary } from "../api/types";
import { useFolderPicker } from "../folder/useFolderPicker";
import { SchedulesLink } from "../schedules/SchedulesLink";
import { hrefOf, navigate, openFolder, type Route } from "../shell/route";
import { Button } from "../ui/Button";
import { StatusShape, statuses } from "../ui/status";
import { withLocalClock } from "./detail";
import { groupSessions } from "./groups";
import "./Sidebar.css";

export function Sidebar({ route }: { route: Route }) {
  const picker = useFolderPicker(openFolder);
  const openId = route.screen === "session" ? route.id : undefined;
  const { data: sessions } = useQuery(sessionsQuery);
  const project = route.screen === "settings" ? route.project : sessions?.find(({ id }) => id === openId)?.project;
  return (
    <aside className="sidebar">
      <div className="row sidebar-top">
        <b className="grow">Belay</b>
        <Button variant="main" onClick={() => navigate({ screen: "new" })}>
          New goal
        </Button>
      </div>
      <SessionList openId={openId} />
      <button type="button" className="row sidebar-folder" onClick={picker.open}>
        <FolderOpen />
        {host.folders ? "Drop or pick a folder" : "Pick a folder"}
      </button>
      {picker.dialog}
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

function SessionList({ openId }: { openId?: string }) {
  const { data: sessions, error } = useQuery(sessionsQuery);
  return (
    <nav className="sidebar-list" aria-label="Sessions">
      {error && <p className="sidebar-note">{error.message}</p>}
      {sessions?.length === 0 && <p className="sidebar-note">Your goals and chats will be listed here.</p>}
      {groupSessions(sessions ?? []).map((group) => (
        <section key={group.title} aria-label={group.title}>
          <h2 className="sidebar-heading">{group.title}</h2>
          {group.sessions.map((session) => (
            <SessionLink key={session.id} session={session} open={session.id === openId} />
          ))}
        </section>
      ))}
    </nav>
  );
}

const SessionLink = memo(function SessionLink({ session, open }: { session: Summary; open: boolean }) {
  return (
    <a
      className="sidebar-link sidebar-session"
      href={hrefOf({ screen: "session", id: session.id })}
      aria-current={open ? "page" : undefined}
      title={`${session.title}\n${statuses[session.status].word} in ${session.workspace.path}`}
    >
      <StatusShape status={session.status} reason={session.reason} />
      <span className="sidebar-title">{session.title}</span>
      <small>
        <span className="clip">{session.workspace.name}</span>
        <span> · {withLocalClock(session.detail)}</span>
      </small>
    </a>
  );
});
