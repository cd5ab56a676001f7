import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { changesQuery } from "../../api/checkpoints";
import { sessionQuery } from "../../api/queries";
import { Button } from "../../ui/Button";
import { Dialog, DialogActions } from "../../ui/Dialog";
import { Loading } from "../../ui/EmptyState";
import { ErrorNotice } from "../../ui/Notice";
import { openSession } from "../../ui/route";
import { Totals } from "../diff/Counts";
import { FileList } from "../diff/FileList";
import { AgentsWords } from "../overview/AgentsWords";
import "../overview/overview.css";

interface Props {
  id: string;
  title: string;
  /** Where the work stands. */
  standing?: ReactNode;
  actions?: ReactNode;
  onClose: () => void;
}

/** A session's whole diff, for a screen that lists several sessions. */
export function ReviewDialog({ id, title, standing, actions, onClose }: Props) {
  const { data: session } = useQuery(sessionQuery(id));
  const { data: changes, error, isPending } = useQuery(changesQuery(id, {}));
  return (
    <Dialog title={title} wide onClose={onClose}>
      {standing}
      {session?.summary && <AgentsWords text={session.summary} />}
      {isPending && <Loading />}
      <ErrorNotice error={error} />
      {changes && (
        <div className="stack">
          <p className="dim">
            <Totals changes={changes} />
          </p>
          {changes.files.length > 0 && <FileList changes={changes} />}
        </div>
      )}
      <DialogActions close="Close">
        <Button onClick={() => openSession({ session_id: id })}>Open session</Button>
        {actions}
      </DialogActions>
    </Dialog>
  );
}
