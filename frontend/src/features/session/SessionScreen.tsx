import { Tabs } from "@base-ui/react/tabs";
import { useQuery } from "@tanstack/react-query";
import { CircleAlert, SearchX } from "lucide-react";
import { useState } from "react";
import { hasCode } from "../../api/error";
import { sessionQuery } from "../../api/queries";
import type { Session, Work } from "../../api/types";
import { Button } from "../../ui/Button";
import { EmptyState, Loading } from "../../ui/EmptyState";
import { Notice } from "../../ui/Notice";
import { navigate, redirect } from "../../ui/route";
import { rangeOf, type Scope, sinceStart } from "../changes/scope";
import { useLastVisit } from "../changes/useLastVisit";
import { BranchNotice } from "../checkpoints/BranchNotice";
import { Composer } from "../composer/Composer";
import { AwaitingApproval } from "../extensions/AwaitingApproval";
import { Warnings } from "../overview/Warnings";
import { Questions } from "../questions/Questions";
import { Queue } from "../queue/Queue";
import { AtWork } from "../subagents/AtWork";
import { ChildScreen } from "./ChildScreen";
import { GoalBar } from "./GoalBar";
import { PlanOffer } from "./PlanOffer";
import { ProposedChecks } from "./ProposedChecks";
import { StatusNotice } from "./StatusNotice";
import { Timeline } from "./Timeline";
import { tabsOf } from "./tabs";
import "./SessionScreen.css";

export function SessionScreen({ id, tab, at }: { id: string; tab?: string; at?: number }) {
  const { data: session, error, refetch } = useQuery(sessionQuery(id));
  if (hasCode(error, "not_found")) {
    return (
      <EmptyState icon={SearchX} title="This session is not here">
        <p>It may have been deleted.</p>
        <Button onClick={() => navigate({ screen: "new" })}>Start a new goal</Button>
      </EmptyState>
    );
  }
  if (session?.parent) return <ChildScreen session={session} parentId={session.parent} at={at} />;
  if (session) return <OpenSession session={session} tab={tab} at={at} />;
  if (!error) return <Loading />;
  return (
    <EmptyState icon={CircleAlert} title="This session cannot be opened">
      <p role="alert">{error.message}</p>
      <Button onClick={() => refetch()}>Try again</Button>
    </EmptyState>
  );
}

function OpenSession({ session, tab, at }: { session: Session; tab?: string; at?: number }) {
  const [choice, setChoice] = useState<Work>({});
  // What the screen shows is what is sent, so work never gets a mode that the user did not see.
  const work = { permissions: session.permissions, ...(!session.running && choice) };
  const choose = (part: Work) => setChoice({ ...choice, ...part });
  const tabs = tabsOf(session);
  // A chat that gains a goal stays on the tab that the user is reading.
  const [firstTab] = useState(tabs[0]?.id);
  const shownTab = (tabs.find(({ id }) => id === (tab ?? firstTab)) ?? tabs[0])?.id;
  const openTab = (tab: string) => redirect({ screen: "session", id: session.session_id, tab });
  const lastVisit = useLastVisit(session);
  const [scope, setScope] = useState<Scope>(sinceStart);
  const showChanges = (scope: Scope) => {
    setScope(scope);
    openTab("changes");
  };
  return (
    <Tabs.Root className="session" value={shownTab} onValueChange={openTab}>
      <header className="session-header">
        <GoalBar session={session} work={work} />
        {session.goal && !session.proof.base && (
          <Timeline
            session={session}
            goal={session.goal}
            lastVisit={lastVisit}
            range={rangeOf(scope)}
            onSelect={(range) => (range ? showChanges(range) : setScope(sinceStart))}
          />
        )}
        <Tabs.List className="session-tabs" activateOnFocus>
          {tabs.map(({ id, label, Badge }) => (
            <Tabs.Tab key={id} value={id}>
              {label}
              {Badge && <Badge session={session} />}
            </Tabs.Tab>
          ))}
        </Tabs.List>
      </header>
      {tabs.map(({ id, Panel }) => (
        <Tabs.Panel key={id} value={id} className="session-panel">
          <Panel session={session} work={work} lastVisit={lastVisit} at={at} scope={scope} onScope={showChanges} />
        </Tabs.Panel>
      ))}
      <footer className="session-footer">
        <AtWork subagents={session.subagents} />
        <div className="session-notices">
          {session.files.problem && (
            <Notice tone="need" title="Changes to files are not being recorded, and cannot be undone.">
              {session.files.problem}
            </Notice>
          )}
          {session.files.lost && (
            <Notice tone="bad" title="Deleted during the work, and too large for Belay to have kept.">
              {session.files.lost.join(", ")}
            </Notice>
          )}
          {!session.goal && <Warnings warnings={session.warnings} />}
          {session.questions.length === 0 && <AwaitingApproval project={session.project} dismissible />}
          <BranchNotice session={session} />
          <StatusNotice
            session={session}
            work={work}
            onOverview={shownTab === "overview" ? undefined : () => openTab("overview")}
          />
          {session.goal && <ProposedChecks id={session.session_id} goal={session.goal} />}
          {session.controls.includes("plan") && <PlanOffer session={session} work={work} onStarted={choose} />}
          <Questions session={session} work={work} onChoose={choose} />
        </div>
        <Queue session={session} />
        {session.worktree?.removed ? (
          <Notice tone="dim">
            Its worktree was removed, so it takes no more work. To go on, fork it from the Context tab.
          </Notice>
        ) : (
          <Composer session={session} work={work} onChoose={choose} />
        )}
      </footer>
    </Tabs.Root>
  );
}
