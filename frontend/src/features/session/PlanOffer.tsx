import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../../api/client";
import { settingsQuery, useSessionAction } from "../../api/queries";
import type { AdoptPlanInput, PlanList, Session, Work } from "../../api/types";
import { Button } from "../../ui/Button";
import { Dialog, DialogActions } from "../../ui/Dialog";
import { Loading } from "../../ui/EmptyState";
import { ErrorNotice } from "../../ui/Notice";
import { SelectField } from "../../ui/SelectField";
import { TermsForm } from "../goal/GoalDialogs";
import { blankTerms, requestOf, type Terms } from "../goal/terms";
import { useSuggestedChecks } from "../goal/useSuggestedChecks";
import { hintOf, modes } from "../permissions/modes";

type WorkingMode = NonNullable<AdoptPlanInput["permissions"]>;

const options: Record<WorkingMode, string> = { ask: modes.ask.label, auto: modes.auto.label, full: modes.full.label };

interface Props {
  session: Session;
  work: Work;
  /** Told of the goal's mode, so that later work does not fall back to read-only. */
  onStarted: (work: Work) => void;
}

export function PlanOffer(props: Props) {
  const [open, setOpen] = useState(false);
  const { session_id: id, seq } = props.session;
  const plans = useQuery({ queryKey: ["plans", id, seq], queryFn: () => api.listPlans(id), enabled: open, gcTime: 0 });
  return (
    <div>
      <Button variant="main" onClick={() => setOpen(true)}>
        Turn the plan into a goal…
      </Button>
      {open && (
        <Dialog title="Turn the plan into a goal" onClose={() => setOpen(false)}>
          <ErrorNotice error={plans.error} />
          {plans.isPending && <Loading />}
          {plans.data && <PlanForm {...props} list={plans.data} />}
        </Dialog>
      )}
    </div>
  );
}

function PlanForm({ session, work, onStarted, list: { plans, likely } }: Props & { list: PlanList }) {
  const id = session.session_id;
  const settings = useQuery(settingsQuery);
  const { suggested, loading } = useSuggestedChecks(session);
  const [chosen, choose] = useState(String(likely));
  const [mode, setMode] = useState<WorkingMode>();
  const standard = settings.data?.permissions;
  const permissions = mode ?? (standard && standard !== "read-only" ? standard : "ask");
  const adopt = useSessionAction(id, async (terms: Terms) => {
    await api.adoptPlan(id, { model: work.model, permissions, ...requestOf(terms, suggested) });
    onStarted({ permissions });
  });
  const answers = Object.fromEntries(plans.map(({ asked }, index) => [String(index), `The answer to “${asked}”`]));
  return (
    <div className="stack">
      {plans.length > 1 && <SelectField label="Plan" options={answers} value={chosen} onChange={choose} />}
      <SelectField
        label="Mode for the goal"
        hint={hintOf(permissions, settings.data)}
        options={options}
        value={permissions}
        onChange={setMode}
      />
      <TermsForm
        key={chosen}
        initial={{ ...blankTerms, objective: plans[Number(chosen)]?.objective ?? "" }}
        offered={suggested}
        onSubmit={adopt.mutate}
      >
        <ErrorNotice error={adopt.error} />
        <DialogActions>
          <Button type="submit" variant="main" busy={adopt.isPending || loading || settings.isLoading}>
            Start goal
          </Button>
        </DialogActions>
      </TermsForm>
    </div>
  );
}
