import { useQuery } from "@tanstack/react-query";
import { memo, type ReactNode, useState } from "react";
import { sessionsQuery } from "../../api/queries";
import type { Summary } from "../../api/types";
import { Button } from "../../ui/Button";
import { exact } from "../../ui/format";
import { ariaKeys, Keys } from "../../ui/Keys";
import { hrefOf } from "../../ui/route";
import { StatusShape, statuses } from "../../ui/status";
import { sessionRefOf } from "./actions";
import { detailOf } from "./detail";
import { type Group, groups, sessionsIn } from "./groups";
import { SessionMenu } from "./SessionMenu";

const pageSize = 50;

interface Props {
  /** Leaves out the sessions of every other. */
  project?: string;
  openId?: string;
  onNext: () => void;
}

export function SessionList({ project, openId, onNext }: Props) {
  const { data: all, error, isPending, refetch } = useQuery(sessionsQuery);
  const sessions = project ? all?.filter((session) => session.project === project) : all;
  return (
    <nav className="sidebar-list" aria-label="Sessions" aria-busy={isPending}>
      {isPending && <p className="sidebar-note loading">Loading sessions…</p>}
      {error && (
        <div className="sidebar-note stack">
          <p role="alert">
            <b className="bad">Sessions cannot be listed.</b> {error.message}
          </p>
          <Button onClick={() => refetch()}>List them again</Button>
        </div>
      )}
      {sessions?.length === 0 && <p className="sidebar-note">Your goals and chats will be listed here.</p>}
      {groups.map((group) => (
        <Section key={group.id} group={group} sessions={sessionsIn(group.id, sessions ?? [])} openId={openId}>
          {group.id === "needs_you" && (
            <button type="button" aria-label="Next decision" aria-keyshortcuts={ariaKeys("next")} onClick={onNext}>
              Next <Keys command="next" />
            </button>
          )}
        </Section>
      ))}
    </nav>
  );
}

interface SectionProps {
  group: Group;
  sessions: Summary[];
  openId?: string;
  /** Goes beside the heading. */
  children: ReactNode;
}

/** It grows only when asked, so that a long group never pushes the next out of reach. */
function Section({ group: { title, first }, sessions, openId, children }: SectionProps) {
  const [count, setCount] = useState(first);
  if (sessions.length === 0) return null;
  const shown = sessions.filter(({ id }, index) => index < count || id === openId);
  const left = sessions.length - shown.length;
  const more = `Show ${Math.min(left, pageSize)} more`;
  const grown = count > first;
  return (
    <section aria-label={title}>
      <div className="row sidebar-heading">
        <h2>{title}</h2>
        <span className="grow">{left > 0 && exact(sessions.length)}</span>
        {children}
        {(grown || left > 0) && (
          <button type="button" onClick={() => setCount(grown ? first : first + pageSize)}>
            {grown ? "Show fewer" : more}
          </button>
        )}
      </div>
      <ul>
        {shown.map((session) => (
          <Row key={session.id} session={session} open={session.id === openId} />
        ))}
      </ul>
      {grown && left > 0 && (
        <Button variant="quiet" onClick={() => setCount(count + pageSize)}>
          {more}
        </Button>
      )}
    </section>
  );
}

const Row = memo(function Row({ session, open }: { session: Summary; open: boolean }) {
  return (
    <li className="sidebar-row">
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
          <span> · {detailOf(session)}</span>
        </small>
      </a>
      <SessionMenu label={`Actions on ${session.title}`} session={sessionRefOf(session)} />
    </li>
  );
});
