import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../../api/client";
import type { ListedWorktree } from "../../api/types";
import { Button } from "../../ui/Button";
import { Card } from "../../ui/Card";
import { folderName, plural } from "../../ui/format";
import { More, usePages } from "../../ui/More";
import { ErrorNotice } from "../../ui/Notice";
import { hrefOf } from "../../ui/route";
import { statuses } from "../../ui/status";
import { RemoveWorktreeDialog } from "../checkpoints/RemoveWorktreeDialog";
import { PathActions } from "./PathActions";

function describe({ project, status, changed, applied, branch }: ListedWorktree): string {
  const fate = [applied && "applied", branch && `shipped to ${branch}`];
  return [folderName(project), statuses[status].word, `${plural(changed, "file")} changed`, ...fate]
    .filter(Boolean)
    .join(" · ");
}

export function WorktreesCard() {
  const { data, error, refetch } = useQuery({ queryKey: ["worktrees"], queryFn: api.listWorktrees });
  const { shown, ...more } = usePages(data?.worktrees ?? []);
  const [removing, setRemoving] = useState<string>();
  const close = () => {
    setRemoving(undefined);
    refetch();
  };
  return (
    <Card title="Worktrees">
      <ErrorNotice error={error} />
      {data?.worktrees.length === 0 && <p className="dim">No session has a private copy of its folder.</p>}
      {shown.map((tree) => (
        <div key={tree.session_id} className="entry">
          <div className="row">
            <div className="grow">
              <a href={hrefOf({ screen: "session", id: tree.session_id })}>{tree.title}</a>
              <small title={tree.path}>{describe(tree)}</small>
            </div>
            <PathActions session={tree.session_id} folder={tree.path} />
            <Button onClick={() => setRemoving(tree.session_id)}>Remove</Button>
          </div>
        </div>
      ))}
      <More {...more} />
      {removing && <RemoveWorktreeDialog id={removing} onClose={close} />}
    </Card>
  );
}
