import { useQuery } from "@tanstack/react-query";
import { CircleAlert, FileCheck, GitFork, RefreshCw, ScanSearch } from "lucide-react";
import { useState } from "react";
import { refresh } from "../../api/cache";
import { changesQuery, useFilesAction } from "../../api/checkpoints";
import { api } from "../../api/client";
import { useSessionAction } from "../../api/queries";
import type { Reversion, Session, Work } from "../../api/types";
import { Button } from "../../ui/Button";
import { EmptyState, Loading } from "../../ui/EmptyState";
import { exact } from "../../ui/format";
import { useOnChange } from "../../ui/hooks";
import { ErrorNotice } from "../../ui/Notice";
import { BranchDialog } from "../checkpoints/BranchDialog";
import { endOf, type Point } from "../checkpoints/nodes";
import { Totals } from "../diff/Counts";
import { FileList } from "../diff/FileList";
import { ReviewCard } from "../review/ReviewCard";
import { useReview } from "../review/useReview";
import { CommentTray } from "./CommentTray";
import { Reverted } from "./Reverted";
import { ScopeSelect } from "./ScopeSelect";
import { Skipped } from "./Skipped";
import { resolve, type Scope } from "./scope";
import "./changes.css";

export function ChangesBadge({ session: { files } }: { session: Session }) {
  return files.changed > 0 && <small>{exact(files.changed)}</small>;
}

interface Props {
  session: Session;
  work: Work;
  lastVisit?: string;
  scope: Scope;
  onScope: (scope: Scope) => void;
}

export function ChangesTab({ session, work, lastVisit, scope, onScope }: Props) {
  const id = session.session_id;
  const { label, span, lastRound } = resolve(scope, session.rounds);
  const query = changesQuery(id, span);
  const { data: inScope, error, isPending, isFetching } = useQuery(query);
  useOnChange(session.files.snapshot, () => span.to || refresh(query.queryKey));

  const { review, choices, again, error: reviewError } = useReview(session, inScope?.to_snapshot);
  const ask = useSessionAction(id, () => api.reviewSession(id, { ...work, ...span }).then(again));
  // A session that only reviews what the user wrote has no changes of its own.
  const asReviewed = review?.of_workspace && !session.goal && !span.from && inScope?.files.length === 0;
  const changes = asReviewed ? review.changes : inScope;

  const revert = useFilesAction((what: Reversion) => api.revert(id, what));
  const live = !span.to && !asReviewed && !session.worktree?.removed;
  const folder = session.worktree?.removed ? undefined : session.workspace.path;
  const [forkAt, setForkAt] = useState<Point>();
  return (
    <div className="changes">
      <div className="row">
        <ScopeSelect
          id={id}
          lastVisit={lastVisit}
          label={label}
          chosen={lastRound ? undefined : { label, from: span.from }}
          onChoose={onScope}
        />
        <span className="grow dim">{changes && changes.files.length > 0 && <Totals changes={changes} />}</span>
        {lastRound && (
          <Button onClick={() => setForkAt(endOf(id, lastRound))}>
            <GitFork />
            {lastRound.to ? `Fork after round ${lastRound.number}` : "Fork from now"}
          </Button>
        )}
        {!session.running && !session.worktree?.removed && inScope && inScope.files.length > 0 && (
          <Button busy={ask.isPending} onClick={() => ask.mutate()}>
            <ScanSearch />
            Review these changes
          </Button>
        )}
        {live && (
          <Button variant="quiet" busy={isFetching} onClick={() => refresh(query.queryKey)}>
            <RefreshCw />
            Refresh
          </Button>
        )}
      </div>
      {changes && <ErrorNotice error={error ?? ask.error ?? reviewError} />}
      {review && <ReviewCard session={session} work={work} review={review} choices={choices} />}
      {!changes && error && (
        <EmptyState icon={CircleAlert} title="These changes cannot be shown">
          <p role="alert">{error.message}</p>
        </EmptyState>
      )}
      {isPending && <Loading />}
      {changes?.files.length === 0 && (
        <EmptyState icon={FileCheck} title="No files changed">
          <p>{span.to ? "The files were the same before and after." : "The files are as they were then."}</p>
        </EmptyState>
      )}
      {changes && changes.files.length > 0 && (
        <FileList
          key={label}
          indexed
          changes={changes}
          actions={{
            session: id,
            folder,
            revert: live ? revert.mutate : undefined,
            busy: revert.isPending,
            findings: choices,
          }}
        />
      )}
      {changes && <Skipped skipped={changes.skipped} />}
      <div className="changes-tray">
        <Reverted key={revert.submittedAt} revert={revert} />
        <CommentTray id={id} work={work} />
      </div>
      {forkAt && <BranchDialog kind="fork" point={forkAt} onClose={() => setForkAt(undefined)} />}
    </div>
  );
}
