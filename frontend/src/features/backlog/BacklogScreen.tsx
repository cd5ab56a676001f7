import { useQuery } from "@tanstack/react-query";
import { CircleAlert } from "lucide-react";
import { useCallback, useEffect, useState } from "react";
import { backlogQuery, refreshBacklog, useBacklogAction } from "../../api/backlogs";
import { api } from "../../api/client";
import type { Backlog, BacklogItem } from "../../api/types";
import { Button } from "../../ui/Button";
import { EmptyState, Loading } from "../../ui/EmptyState";
import { dollars, duration, plural, when } from "../../ui/format";
import { useNow } from "../../ui/hooks";
import { More, usePages } from "../../ui/More";
import { ErrorNotice, Notice } from "../../ui/Notice";
import { Page } from "../../ui/Page";
import { openBacklog, openSession } from "../../ui/route";
import { showToast } from "../../ui/Toast";
import { ProjectSelect } from "../folder/ProjectSelect";
import type { Action } from "./actions";
import { BacklogDialog, type Open } from "./BacklogDialog";
import { GoalRow } from "./GoalRow";
import { tally } from "./looks";
import { Together } from "./Together";
import { useListKeys } from "./useListKeys";
import "./backlog.css";

export function BacklogScreen({ project }: { project?: string }) {
  if (project) return <OfProject key={project} project={project} />;
  return (
    <Page title="Backlog">
      <p className="dim">
        Each project has a list of goals. Run it in the evening, and find proven branches in the morning.
      </p>
      <ProjectSelect label="Project" none="Choose one" onChange={openBacklog} />
    </Page>
  );
}

function OfProject({ project }: { project: string }) {
  const { data: backlog, error, refetch } = useQuery(backlogQuery(project));
  // Branches are merged and deleted in other programs, of which the feed knows nothing.
  useEffect(() => {
    window.addEventListener("focus", refreshBacklog);
    return () => window.removeEventListener("focus", refreshBacklog);
  }, []);
  if (backlog) return <Morning backlog={backlog} error={error} />;
  if (!error) return <Loading />;
  return (
    <EmptyState icon={CircleAlert} title="This backlog cannot be shown">
      <p role="alert">{error.message}</p>
      <Button onClick={() => refetch()}>Try again</Button>
    </EmptyState>
  );
}

function Morning({ backlog, error }: { backlog: Backlog; error: Error | null }) {
  const { workspace, items, running } = backlog;
  const [open, setOpen] = useState<Open>();
  const { shown, ...more } = usePages(items);
  const stop = useBacklogAction(() => api.stopBacklog(workspace.path).catch(showToast));
  const tidy = useBacklogAction(() => api.tidyBacklog(workspace.path).catch(showToast));
  const { mutate: move } = useBacklogAction(({ id, by }: { id: string; by: number }) => {
    const position = Math.max(0, items.findIndex((item) => item.id === id) + by);
    return api.editBacklogItem(id, { position }).catch(showToast);
  });
  const onAct = useCallback(
    (action: Action, item: BacklogItem) => {
      if (action === "open") openSession(item);
      else if (action === "up" || action === "down") move({ id: item.id, by: action === "up" ? -1 : 1 });
      else setOpen({ dialog: action, item });
    },
    [move],
  );
  const counts = tally(items);
  const add = () => setOpen({ dialog: "add" });
  const run = running || items.length === 0 ? undefined : () => setOpen({ dialog: "run" });
  const keys = useListKeys(items, open !== undefined, { onAct, general: { A: add, G: run, T: tidy.mutate } });
  const titles = new Map(items.map(({ id, title }) => [id, title]));
  return (
    <>
      <div className="page backlog" {...keys}>
        <div className="page-column">
          <header className="row wrap">
            <div className="backlog-title">
              <h1 title={workspace.path}>Backlog of {workspace.name}</h1>
              <LastRun backlog={backlog} />
            </div>
            {counts.landed > 0 && (
              <Button busy={tidy.isPending} onClick={() => tidy.mutate()}>
                Tidy away {counts.landed} landed
              </Button>
            )}
            <Button variant={items.length === 0 ? "main" : "plain"} onClick={add}>
              Add goals
            </Button>
            {run && (
              <Button variant={backlog.began && !backlog.problem ? "plain" : "main"} onClick={run}>
                Run backlog
              </Button>
            )}
            {running && (
              <Button busy={stop.isPending} onClick={() => stop.mutate()}>
                Stop
              </Button>
            )}
          </header>
          <ErrorNotice error={error} />
          {backlog.problem && (
            <Notice tone="need" title="The run ended early.">
              {backlog.problem}
            </Notice>
          )}
          {items.length === 0 ? (
            <p className="backlog-empty dim">
              No goals yet. Add them one by one, from a Markdown list or from an issue. Belay works through them, each
              in its own worktree, and leaves a branch for each that completes.
            </p>
          ) : (
            <>
              {backlog.began && <Figures backlog={backlog} />}
              <Together backlog={backlog} />
              <ol className="backlog-goals" aria-label="Goals">
                {shown.map((item) => (
                  <GoalRow key={item.id} item={item} after={titles.get(item.after ?? "")} onAct={onAct} />
                ))}
              </ol>
              <More {...more} />
              <p className="row wrap backlog-keys">
                {legend.map(([key, does]) => (
                  <small key={key}>
                    <kbd>{key}</kbd> {does}
                  </small>
                ))}
              </p>
            </>
          )}
        </div>
      </div>
      {open && <BacklogDialog open={open} backlog={backlog} onOpen={setOpen} />}
    </>
  );
}

const legend = [
  ["↑ ↓", "choose"],
  ["R", "review"],
  ["S", "ship"],
  ["B", "send back"],
  ["D", "discard"],
  ["E", "edit"],
  ["Shift ↑ ↓", "move"],
  ["A", "add"],
  ["G", "run"],
  ["T", "tidy"],
];

function LastRun({ backlog: { workspace, items, running, began, ended } }: { backlog: Backlog }) {
  const now = useNow(60_000);
  const parts = [plural(items.length, "goal") + (workspace.branch ? ` for ${workspace.branch}` : "")];
  if (began && running) parts.push(`running, begun ${when(began, now)}`);
  else if (began && ended) {
    parts.push(`ran for ${duration((Date.parse(ended) - Date.parse(began)) / 1000)}, and ended ${when(ended, now)}`);
  }
  return <p className="dim">{parts.join(" · ")}</p>;
}

function Figures({ backlog: { items, cost, max_cost, running } }: { backlog: Backlog }) {
  const { proven, needing, atWork, toDo, fixed } = tally(items);
  const unpriced = items.some((item) => item.session_id && item.cost === undefined);
  const ceiling = max_cost && running ? `; this run may spend ${dollars(max_cost)}` : "";
  const figures = [
    { figure: proven, words: "proven", tone: proven > 0 ? "ok" : "", shown: true },
    { figure: needing, words: needing === 1 ? "needs you" : "need you", tone: needing > 0 ? "need" : "", shown: true },
    { figure: atWork, words: "at work", tone: "run", shown: running },
    { figure: toDo, words: "in line", shown: toDo > 0 },
    { figure: fixed, words: fixed === 1 ? "test fixed" : "tests fixed", shown: fixed > 0 },
    { figure: dollars(cost), words: unpriced ? "spent, where priced" : `spent${ceiling}`, shown: cost > 0 },
  ];
  return (
    <ul className="backlog-tally" aria-label="In all">
      {figures
        .filter(({ shown }) => shown)
        .map(({ figure, words, tone }) => (
          <li key={words}>
            <b className={tone}>{figure}</b> <span className="dim">{words}</span>
          </li>
        ))}
    </ul>
  );
}
