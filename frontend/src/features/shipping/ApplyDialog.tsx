import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useId, useState } from "react";
import { useFilesAction } from "../../api/checkpoints";
import { api } from "../../api/client";
import { hasCode } from "../../api/error";
import type { ApplyOrder, Conflict, Mode, Restoration, Session } from "../../api/types";
import { Button } from "../../ui/Button";
import { Choices } from "../../ui/Choices";
import { Dialog, DialogActions } from "../../ui/Dialog";
import { Loading } from "../../ui/EmptyState";
import { ErrorNotice, Notice } from "../../ui/Notice";
import { Steps, Untouched } from "../checkpoints/Preview";
import { LossList } from "../checkpoints/RemoveWorktreeDialog";
import { describeCounts, describeTargets } from "../checkpoints/steps";
import { FilesError, Undoable } from "../checkpoints/Undoable";
import { useFolderPicker } from "../folder/useFolderPicker";
import { Conflicts } from "./Conflicts";

type Choice = Conflict["choices"][number];

const title = "Apply to my folder";
const choiceWords: Record<Choice, string> = { mine: "Mine", theirs: "The agent’s", markers: "Both, with markers" };

interface Props {
  session: Session;
  permissions?: Mode;
  onClose: () => void;
}

export function ApplyDialog({ session, permissions, onClose }: Props) {
  const id = session.session_id;
  const [movedTo, setMovedTo] = useState<string>();
  const picker = useFolderPicker(setMovedTo);
  const [chosen, setChosen] = useState<ReadonlyMap<string, Choice>>(new Map());
  const order = { moved_to: movedTo, choices: Object.fromEntries(chosen) };

  // What the user agrees to must not change under them, so only a refusal fetches it again.
  const [refusals, setRefusals] = useState(0);
  const dialog = useId();
  const previewOf = (order: ApplyOrder) => ({
    queryKey: ["preview", dialog, refusals, order],
    queryFn: () => api.applyWorktree(id, order),
    placeholderData: keepPreviousData,
    staleTime: "static" as const,
    gcTime: 0,
  });
  // A conflict that has been settled is only in the first of these.
  const { data: seen } = useQuery(previewOf({ ...order, choices: {} }));
  const { data: plan, error, isPending, isFetching } = useQuery(previewOf(order));

  const confirm = useFilesAction(({ current_snapshot }: Restoration) =>
    api.applyWorktree(id, { ...order, confirm: true, expected_snapshot: current_snapshot }),
  );
  const startOver = (error: Error) => {
    if (!hasCode(error, "stale")) return;
    setChosen(new Map());
    setRefusals(refusals + 1);
  };
  if (confirm.isSuccess) {
    return (
      <Dialog title={title} onClose={onClose}>
        <Undoable done={confirm.data}>Done: {describeCounts(confirm.data.steps)}.</Undoable>
        <Untouched plan={confirm.data} />
        <NotCarried plan={confirm.data} />
        <DialogActions close="Close" />
      </Dialog>
    );
  }

  const choose = ({ path, choices }: Conflict) =>
    choices.length > 0 && (
      <Choices
        label="Keep"
        options={choices.map((value) => ({ value, label: choiceWords[value] }))}
        value={chosen.get(path) ?? ""}
        onChange={(choice) => setChosen(new Map(chosen).set(path, choice as Choice))}
      />
    );
  const conflicts = seen?.conflicts ?? [];
  const steps = plan?.steps ?? [];
  const hasWork = steps.length > 0 || chosen.size > 0;
  return (
    <Dialog title={title} wide={conflicts.length > 0} onClose={onClose}>
      {isPending && <Loading />}
      {error && hasCode(error, "not_found") ? (
        <Notice tone="need" actions={<Button onClick={picker.open}>Find the folder…</Button>}>
          {error.message}
        </Notice>
      ) : (
        <ErrorNotice error={error} />
      )}
      <FilesError error={confirm.error} stale="Files changed after the preview was made. This is the new preview." />
      {plan && (
        <p className="dim">
          {hasWork || conflicts.length > 0 ? "This changes files in " : "There is nothing to change in "}
          <code>{plan.workspace}</code>.{hasWork && " You can undo it."}
          {movedTo && <Button onClick={picker.open}>Another folder…</Button>}
        </p>
      )}
      {conflicts.length > 0 && (
        <Conflicts
          session={id}
          conflicts={conflicts}
          mine="your folder"
          resolution={{ for: "apply", permissions }}
          choose={choose}
        >
          Where you choose nothing, your version stays, and it conflicts again next time.
        </Conflicts>
      )}
      {steps.length > 0 && <Steps steps={steps} unticked={new Set()} />}
      {plan && <Untouched plan={{ ...plan, conflicts: [] }} />}
      {plan && <NotCarried plan={plan} />}
      <DialogActions close={plan && !hasWork ? "Close" : "Cancel"}>
        {seen && plan && hasWork && (
          <Button
            variant="main"
            busy={confirm.isPending || isFetching}
            onClick={() => confirm.mutate(seen, { onError: startOver })}
          >
            {steps.length > 0 ? `Apply ${describeTargets(steps)}` : "Keep mine"}
          </Button>
        )}
      </DialogActions>
      {picker.dialog}
    </Dialog>
  );
}

function NotCarried({ plan: { not_carried: losses = [] } }: { plan: Restoration }) {
  if (losses.length === 0) return null;
  return (
    <div className="field">
      <small>Not carried over. These stay in the worktree:</small>
      <LossList label="What is not carried over" losses={losses} />
    </div>
  );
}
