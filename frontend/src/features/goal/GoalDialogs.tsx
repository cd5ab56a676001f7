import { type ReactNode, type SubmitEvent, useState } from "react";
import { api } from "../../api/client";
import { hasCode } from "../../api/error";
import { useSessionAction } from "../../api/queries";
import type { Goal, GoalEdit, Session, Work } from "../../api/types";
import { Button } from "../../ui/Button";
import { Dialog, DialogActions, SaveActions } from "../../ui/Dialog";
import { ErrorNotice, Notice } from "../../ui/Notice";
import { BudgetFields } from "./BudgetFields";
import { CeilingField } from "./CeilingField";
import { ChecksField } from "./ChecksField";
import { FurtherFields } from "./FurtherFields";
import { ObjectiveField } from "./fields";
import { changesTo, commandsOf, requestOf, type Terms, termsAfter, termsOf } from "./terms";
import { useSuggestedChecks } from "./useSuggestedChecks";

export function SetGoalDialog({ session, work, onClose }: { session: Session; work: Work; onClose: () => void }) {
  const id = session.session_id;
  const { suggested, loading } = useSuggestedChecks(session);
  const offered = session.goal?.checks.length ? commandsOf(session.goal.checks) : suggested;
  const start = useSessionAction(id, (terms: Terms) => api.setGoal(id, { ...work, ...requestOf(terms, offered) }));
  return (
    <Dialog title="Set a goal" onClose={onClose}>
      <TermsForm
        initial={termsAfter(session.goal)}
        offered={offered}
        onSubmit={(terms) => start.mutate(terms, { onSuccess: onClose })}
      >
        <ErrorNotice error={start.error} />
        <DialogActions>
          <Button type="submit" variant="main" busy={start.isPending || loading}>
            Start goal
          </Button>
        </DialogActions>
      </TermsForm>
    </Dialog>
  );
}

/** Edits the goal as it was when the dialog opened, whatever becomes of it meanwhile. */
export function EditGoalDialog({ session, goal, onClose }: { session: Session; goal: Goal; onClose: () => void }) {
  const id = session.session_id;
  const save = useSessionAction(id, (edit: GoalEdit) => api.editGoal(id, edit));
  // After a refusal the present goal is on show, so that is the one the user has seen.
  const stale = hasCode(save.error, "stale");
  const seen = (stale && session.goal) || goal;
  const submit = (terms: Terms) => {
    const changes = changesTo(goal, terms);
    if (Object.keys(changes).length === 0) onClose();
    else save.mutate({ ...changes, revision: seen.revision }, { onSuccess: onClose });
  };
  return (
    <Dialog title="Edit the goal" onClose={onClose}>
      <TermsForm initial={termsOf(goal)} offered={commandsOf(goal.checks)} onSubmit={submit}>
        {stale ? <Changed goal={session.goal} /> : <ErrorNotice error={save.error} />}
        <SaveActions busy={save.isPending} />
      </TermsForm>
    </Dialog>
  );
}

function Changed({ goal }: { goal: Goal | null }) {
  if (!goal) return <Notice tone="need">The goal was cleared while you were editing.</Notice>;
  return (
    <Notice tone="need" title="The goal changed while you were editing.">
      Your text is kept; save again to apply it. The goal is now {goal.phase}, with a round limit of{" "}
      {goal.budget.rounds_limit}:<blockquote className="goal-now">{goal.objective}</blockquote>
      {goal.checks.map(({ command }) => (
        <code key={command} className="goal-now">
          {command}
        </code>
      ))}
    </Notice>
  );
}

interface FormProps {
  initial: Terms;
  offered: string[];
  onSubmit: (terms: Terms) => void;
  children: ReactNode;
}

export function TermsForm({ initial, offered, onSubmit, children }: FormProps) {
  const [terms, setTerms] = useState(initial);
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    onSubmit(terms);
  };
  return (
    <form className="stack" onSubmit={submit}>
      <ObjectiveField terms={terms} onChange={setTerms} />
      <ChecksField terms={terms} offered={offered} onChange={setTerms} />
      <div className="fields-row">
        <BudgetFields terms={terms} onChange={setTerms} />
      </div>
      <CeilingField terms={terms} onChange={setTerms} />
      <FurtherFields terms={terms} onChange={setTerms} />
      {children}
    </form>
  );
}
