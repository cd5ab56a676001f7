import type { ReactNode } from "react";
import { useBacklogAction } from "../../api/backlogs";
import { Button } from "../../ui/Button";
import { Dialog, DialogActions } from "../../ui/Dialog";
import { ErrorNotice } from "../../ui/Notice";

interface Props {
  title: string;
  action: string;
  /** The form lacks something that is still being fetched. */
  loading?: boolean;
  run: () => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

/** A form that changes a backlog, and closes once the screen shows that. */
export function FormDialog({ title, action, loading = false, run, onClose, children }: Props) {
  const save = useBacklogAction(run);
  return (
    <Dialog title={title} onClose={onClose}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          save.mutate(undefined, { onSuccess: onClose });
        }}
      >
        {children}
        <ErrorNotice error={save.error} />
        <DialogActions>
          <Button type="submit" variant="main" busy={save.isPending || loading}>
            {action}
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
