import { useQuery } from "@tanstack/react-query";
import { useId, useState } from "react";
import { useFilesAction } from "../../api/checkpoints";
import { api } from "../../api/client";
import { hasCode } from "../../api/error";
import type { Restoration, RestoreOrder, RestoreStep, Session } from "../../api/types";
import { Button } from "../../ui/Button";
import { Dialog, DialogActions } from "../../ui/Dialog";
import { Loading } from "../../ui/EmptyState";
import { ErrorNotice } from "../../ui/Notice";
import type { Point } from "./nodes";
import { Steps, Untouched } from "./Preview";
import { chosenSteps, describeCounts, describeTargets, pathsOf, untickedPaths } from "./steps";
import { FilesError, Undoable } from "./Undoable";

interface Props {
  session: Session;
  checkpoint: Point;
  onClose: () => void;
}

/** First the preview, then what came of it. */
export function RestoreDialog({ session, checkpoint, onClose }: Props) {
  const title = `Restore “${checkpoint.title}”`;
  const request = (order: RestoreOrder) => api.restore(checkpoint.id, { ...order, session: session.session_id });
  // What the user agrees to must not change under them, so only a refusal fetches it again.
  const preview = useQuery({
    queryKey: ["preview", useId()],
    queryFn: () => request({}),
    staleTime: "static",
    gcTime: 0,
  });
  const [choices, setChoices] = useState<ReadonlyMap<string, boolean>>(new Map());
  const plan = preview.data;
  const steps = plan ? [...plan.steps, ...plan.spared] : [];
  const unticked = untickedPaths(steps, choices);
  const chosen = chosenSteps(steps, unticked);
  const tick = (some: RestoreStep[], ticked: boolean) =>
    setChoices(new Map([...choices, ...some.map(({ path }) => [path, ticked] as const)]));
  const confirm = useFilesAction(({ current_snapshot }: Restoration) =>
    request({ confirm: true, expected_snapshot: current_snapshot, paths: pathsOf(chosen, steps) }).catch(
      async (error: Error) => {
        if (hasCode(error, "stale")) await preview.refetch();
        throw error;
      },
    ),
  );

  if (confirm.isSuccess) {
    return (
      <Dialog title={title} onClose={onClose}>
        <Undoable done={confirm.data}>Done: {describeCounts(confirm.data.steps)}.</Undoable>
        <Untouched plan={confirm.data} />
        <DialogActions close="Close" />
      </Dialog>
    );
  }
  const place = plan?.workspace === session.project ? <code>{session.project}</code> : "this session's worktree";
  const hasSteps = plan && steps.length > 0;
  return (
    <Dialog title={title} onClose={onClose}>
      {preview.isPending && <Loading />}
      <ErrorNotice error={preview.error} />
      <FilesError error={confirm.error} stale="Files changed after the preview was made. This is the new preview." />
      {plan && (
        <p className="dim">
          {hasSteps ? (
            <>This changes files in {place}. You can undo it.</>
          ) : (
            <>There is nothing to change in {place}.</>
          )}
        </p>
      )}
      {hasSteps && <Steps steps={steps} unticked={unticked} onTick={tick} />}
      {plan && <Untouched plan={plan} />}
      <DialogActions close={plan && !hasSteps ? "Close" : "Cancel"}>
        {hasSteps && (
          <Button
            variant="main"
            disabled={chosen.length === 0}
            busy={confirm.isPending}
            onClick={() => confirm.mutate(plan)}
          >
            Restore {describeTargets(chosen)}
          </Button>
        )}
      </DialogActions>
    </Dialog>
  );
}
