import { useQuery } from "@tanstack/react-query";
import { sessionsQuery } from "../../api/queries";
import type { Node, Session } from "../../api/types";
import { Button } from "../../ui/Button";

export type Action = "fork" | "resume" | "restore" | "save";

const hints: Record<Action, string> = {
  fork: "Go on from here in a new session, with its own copy of the files",
  resume: "Go on from here in a new session, in the same folder",
  restore: "Put the files back as they were here, after a preview",
  save: "Then it can be forked, resumed and restored",
};

interface Props {
  session: Session;
  node: Node;
  onAct: (action: Action) => void;
}

export function NodeActions({ session, node, onAct }: Props) {
  const { data: sessions } = useQuery(sessionsQuery);
  const isOwn = node.session_id === session.session_id;
  // From here, nothing may be written to a folder other than the one that this session shows.
  const sameFolder =
    isOwn || sessions?.find(({ id }) => id === node.session_id)?.workspace.path === session.workspace.path;
  const lacksFiles = !node.has_files && (node.forkable || node.kind === "files");
  const canRestore = node.resumable && node.has_files && sameFolder && !session.running;
  const button = (action: Action, label: string) => (
    <Button aria-label={`${label}: ${node.title}`} title={hints[action]} onClick={() => onAct(action)}>
      {label}
    </Button>
  );
  return (
    <div className="row node-actions">
      {lacksFiles && <small>No files are kept</small>}
      {!node.forkable && !lacksFiles && button("save", "Make a checkpoint")}
      {node.forkable && !lacksFiles && button("fork", "Fork")}
      {node.resumable && button("resume", "Resume")}
      {canRestore && button("restore", "Restore")}
    </div>
  );
}
