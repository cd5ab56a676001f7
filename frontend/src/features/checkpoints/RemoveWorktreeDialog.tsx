import { useMutation, useQuery } from "@tanstack/react-query";
import { useId } from "react";
import { api } from "../../api/client";
import { hasCode } from "../../api/error";
import type { Loss, Removal } from "../../api/types";
import { Button } from "../../ui/Button";
import { Dialog, DialogActions } from "../../ui/Dialog";
import { Loading } from "../../ui/EmptyState";
import { plural } from "../../ui/format";
import { More, usePages } from "../../ui/More";
import { ErrorNotice, Notice } from "../../ui/Notice";
import { FilesError } from "./Undoable";
import "./paths.css";

export function RemoveWorktreeDialog({ id, onClose }: { id: string; onClose: () => void }) {
  // What the user agrees to must not change under them, so only a refusal fetches it again.
  const preview = useQuery({
    queryKey: ["removal", useId()],
    queryFn: () => api.previewWorktreeRemoval(id),
    staleTime: "static",
    gcTime: 0,
  });
  const remove = useMutation({
    mutationFn: (seen: Removal) => api.removeWorktree(id, { force: true, expected: seen.fingerprint }),
    onSuccess: onClose,
    onError: (error) => hasCode(error, "stale") && preview.refetch(),
  });
  const plan = preview.data;
  const lost = plan?.losses.length ?? 0;
  return (
    <Dialog title="Remove the worktree?" onClose={onClose}>
      <p>
        The private copy is deleted, and no more work can be done in this session. Its files are kept as a checkpoint
        that you can fork. Your own folder is not touched.{plan && lost === 0 && " Nothing else is lost."}
      </p>
      {preview.isPending && <Loading />}
      <ErrorNotice error={preview.error} />
      <FilesError error={remove.error} stale="The worktree changed after you opened this. Here is the new list." />
      {plan && lost > 0 && <Losses plan={plan} />}
      <DialogActions>
        {plan && (
          <Button variant="danger" busy={remove.isPending} onClick={() => remove.mutate(plan)}>
            {lost > 0 ? `Remove and lose ${plural(lost, "item")}` : "Remove worktree"}
          </Button>
        )}
      </DialogActions>
    </Dialog>
  );
}

function Losses({ plan }: { plan: Removal }) {
  return (
    <>
      <Notice tone="need" title="Only the worktree has these. They would be lost for good.">
        To keep them, first fetch or copy them from <code>{plan.workspace}</code>
      </Notice>
      <LossList label="What would be lost" losses={plan.losses} />
    </>
  );
}

export function LossList({ label, losses }: { label: string; losses: Loss[] }) {
  const { shown, ...more } = usePages(losses);
  return (
    <>
      <ul className="paths" aria-label={label}>
        {shown.map(({ kind, name, detail }) => (
          <li key={kind + name} className="row">
            <code className="grow">{name}</code>
            <small>{detail ? `${kind} · ${detail}` : kind}</small>
          </li>
        ))}
      </ul>
      <More {...more} />
    </>
  );
}
