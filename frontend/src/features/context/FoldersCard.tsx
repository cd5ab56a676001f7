import { X } from "lucide-react";
import { api } from "../../api/client";
import { useSessionAction } from "../../api/queries";
import type { Session } from "../../api/types";
import { Button } from "../../ui/Button";
import { Card } from "../../ui/Card";
import { ErrorNotice } from "../../ui/Notice";
import { useFolderPicker } from "../folder/useFolderPicker";

/** Where else than in its workspace the session may write. */
export function FoldersCard({ session }: { session: Session }) {
  const id = session.session_id;
  const change = useSessionAction(id, (body: { add?: string[]; remove?: string[] }) => api.changeFolders(id, body));
  const picker = useFolderPicker((path) => change.mutate({ add: [path] }));
  return (
    <Card
      title="Further folders"
      aside={
        <Button busy={change.isPending} onClick={picker.open}>
          Add folder…
        </Button>
      }
    >
      {session.folders?.map((folder) => (
        <div key={folder} className="row">
          <code className="grow clip" title={folder}>
            {folder}
          </code>
          <Button
            variant="quiet"
            aria-label={`Remove ${folder}`}
            title="Remove"
            onClick={() => change.mutate({ remove: [folder] })}
          >
            <X />
          </Button>
        </div>
      ))}
      <small>
        The agent can work in an added folder as in {session.workspace.name}, until you quit Belay. What it changes
        there is not recorded, and cannot be undone.
      </small>
      <ErrorNotice error={change.error} />
      {picker.dialog}
    </Card>
  );
}
