import { useQuery } from "@tanstack/react-query";
import { Columns3, CornerDownRight, FolderGit2, GitFork } from "lucide-react";
import { useState } from "react";
import { sessionsQuery } from "../../api/queries";
import type { Origin, Session, Work } from "../../api/types";
import { Button } from "../../ui/Button";
import { hrefOf } from "../../ui/route";
import { ApplyDialog } from "../shipping/ApplyDialog";
import { PathActions } from "../shipping/PathActions";
import { useOrigin } from "./BranchNotice";
import { RemoveWorktreeDialog } from "./RemoveWorktreeDialog";
import "./origin.css";

interface Props {
  session: Session;
  work: Work;
}

/** Where a session came from, and whether it works apart from the user's folder. */
export function SessionOrigin({ session, work }: Props) {
  const { origin, worktree, attempt } = session;
  if (!origin && !worktree) return null;
  return (
    <div className="session-origin">
      {origin && <Source session={session} origin={origin} />}
      {attempt && (
        <p className="row">
          <Columns3 />
          <a href={hrefOf({ screen: "attempts", id: session.session_id })}>
            Attempt {attempt.number} of {attempt.of}
            {attempt.taken && ", taken"}
          </a>
        </p>
      )}
      {worktree && <Worktree session={session} work={work} />}
    </div>
  );
}

function Source({ session, origin }: { session: Session; origin: Origin }) {
  const checkpoint = useOrigin(session);
  const { data: sessions } = useQuery(sessionsQuery);
  const parent = sessions?.find(({ id }) => id === origin.session_id);
  const [Icon, verb] = origin.kind === "fork" ? [GitFork, "Forked"] : [CornerDownRight, "Resumed"];
  return (
    <p className="row session-origin-source">
      <Icon />
      <span className="clip">
        {verb} from {checkpoint ? `“${checkpoint.title}”` : "a checkpoint"} in{" "}
        {parent ? (
          <a href={hrefOf({ screen: "session", id: parent.id, tab: "context" })}>{parent.title}</a>
        ) : (
          "a deleted session"
        )}
        {origin.full_history && ", with its full history"}
      </span>
    </p>
  );
}

function Worktree({ session, work }: Props) {
  const { session_id: id, worktree, workspace } = session;
  const [open, setOpen] = useState<"apply" | "remove">();
  const close = () => setOpen(undefined);
  return (
    <div className="row wrap session-origin-worktree">
      <FolderGit2 />
      <span className="session-origin-place">
        {worktree?.removed
          ? "Its worktree was removed. Fork a checkpoint to go on."
          : `In a worktree, apart from ${workspace.name}`}
      </span>
      {!worktree?.removed && <PathActions session={id} folder={workspace.path} />}
      {worktree?.applies && <Button onClick={() => setOpen("apply")}>Apply to my folder</Button>}
      {!worktree?.removed && !session.running && <Button onClick={() => setOpen("remove")}>Remove worktree</Button>}
      {open === "apply" && <ApplyDialog session={session} permissions={work.permissions} onClose={close} />}
      {open === "remove" && <RemoveWorktreeDialog id={id} onClose={close} />}
    </div>
  );
}
