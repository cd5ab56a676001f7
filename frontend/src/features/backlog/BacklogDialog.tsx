import { useQuery } from "@tanstack/react-query";
import { refreshBacklog } from "../../api/backlogs";
import { api } from "../../api/client";
import { sessionQuery, settingsQuery } from "../../api/queries";
import type { Backlog, BacklogItem } from "../../api/types";
import { Button } from "../../ui/Button";
import { Confirm } from "../../ui/Confirm";
import { Dialog, DialogActions } from "../../ui/Dialog";
import { ErrorNotice } from "../../ui/Notice";
import { TextWithCode } from "../../ui/TextWithCode";
import { ReviewDialog } from "../shipping/ReviewDialog";
import { ShipDialog } from "../shipping/ShipDialog";
import { AddDialog, EditDialog } from "./GoalDialogs";
import { Standing } from "./GoalRow";
import { RunDialog, SendBackDialog } from "./RunDialogs";

export type Open =
  { dialog: "add" } | { dialog: "run" } | { dialog: BacklogItem["actions"][number]; item: BacklogItem };

interface Props {
  open: Open;
  backlog: Backlog;
  onOpen: (open?: Open) => void;
}

/** Whichever dialog is open over a backlog. */
export function BacklogDialog({ open, backlog, onOpen }: Props) {
  const common = { backlog, onClose: () => onOpen() };
  if (open.dialog === "add") return <AddDialog {...common} />;
  if (open.dialog === "run") return <Running {...common} />;
  const { item } = open;
  const remove = (discard: boolean) => () => api.removeBacklogItem(item.id, discard).then(refreshBacklog);
  switch (open.dialog) {
    case "edit":
      return <EditDialog {...common} item={item} />;
    case "send_back":
      return <Running {...common} item={item} />;
    case "ship":
      return <Shipping id={item.session_id} onClose={common.onClose} />;
    case "review":
      return <Reviewing item={item} onOpen={onOpen} />;
    case "remove":
      return (
        <Confirm title="Take it off the backlog?" action="Remove" run={remove(false)} onClose={common.onClose}>
          “{item.title}” leaves the list. {item.session_id && "Its session stays, as does any branch."}
        </Confirm>
      );
    case "discard":
      return (
        <Confirm title="Discard this work?" action="Discard" run={remove(true)} onClose={common.onClose}>
          “{item.title}” leaves the list, and its branch and worktree are deleted. Its session is archived, and can
          still be forked.
        </Confirm>
      );
  }
}

function Reviewing({ item, onOpen }: { item: BacklogItem; onOpen: Props["onOpen"] }) {
  const standing = (
    <p className="verbatim">
      <Standing item={item} /> {item.needs && <TextWithCode text={item.needs} />}
    </p>
  );
  const actions = (
    <>
      {item.actions.includes("send_back") && (
        <Button onClick={() => onOpen({ dialog: "send_back", item })}>Send back</Button>
      )}
      {item.actions.includes("ship") && (
        <Button variant="main" onClick={() => onOpen({ dialog: "ship", item })}>
          Ship
        </Button>
      )}
    </>
  );
  return (
    <ReviewDialog
      id={item.session_id}
      title={item.title}
      standing={standing}
      actions={actions}
      onClose={() => onOpen()}
    />
  );
}

function Running({ item, ...props }: { backlog: Backlog; item?: BacklogItem; onClose: () => void }) {
  const { data: setup, error } = useQuery(settingsQuery);
  if (!setup) return error && <Failure error={error} onClose={props.onClose} />;
  return item ? <SendBackDialog {...props} setup={setup} item={item} /> : <RunDialog {...props} setup={setup} />;
}

function Shipping({ id, onClose }: { id: string; onClose: () => void }) {
  const { data: session, error } = useQuery(sessionQuery(id));
  if (!session) return error && <Failure error={error} onClose={onClose} />;
  return <ShipDialog session={session} onClose={onClose} />;
}

function Failure({ error, onClose }: { error: Error; onClose: () => void }) {
  return (
    <Dialog title="That cannot be done" onClose={onClose}>
      <ErrorNotice error={error} />
      <DialogActions close="Close" />
    </Dialog>
  );
}
