import { api } from "../../api/client";
import type { Backlog, Mode, Setup } from "../../api/types";
import { LimitField } from "../../ui/LimitField";
import { Notice } from "../../ui/Notice";
import { showToast } from "../../ui/Toast";
import { useStoredState } from "../../ui/useStoredState";
import { RulesOffer } from "../goal/RulesOffer";
import { useOfferedRules } from "../goal/useOfferedRules";
import { WorkerField } from "../goal/WorkerField";
import { ModeChoices } from "../permissions/ModeChoices";
import "../goal/goal.css";

/** Each is empty for its default. */
export interface RunLimits {
  parallel?: string;
  cost?: string;
}

export const limitsOf = ({ parallel, cost }: RunLimits) => ({
  parallel: parallel ? Number(parallel) : undefined,
  max_cost: cost ? Number(cost) : undefined,
});

/** How a project's backlog is to be run. The form opens as it was last left. */
export function useRun(setup: Setup, { workspace: { path }, items }: Backlog) {
  const [kept, update] = useStoredState<RunLimits & { model?: string; permissions?: Mode }>(`backlog-run:${path}`, {});
  const form = { model: "", permissions: setup.permissions, ...kept };
  const checks = [...new Set(items.flatMap(({ terms }) => terms.checks ?? []))];
  const rules = useOfferedRules(setup, form.permissions, path, checks);
  return {
    setup,
    form,
    rules,
    change: (part: typeof kept) => update((old) => ({ ...old, ...part })),
    async start() {
      const { model, permissions } = form;
      const { remark } = await api.runBacklog({
        workspace: path,
        model,
        permissions,
        allow: rules.chosen,
        ...limitsOf(form),
      });
      if (remark) showToast(remark);
    },
  };
}

export function RunFields({ run: { setup, form, rules, change } }: { run: ReturnType<typeof useRun> }) {
  const { permissions } = form;
  return (
    <>
      <ModeChoices
        label="Permissions"
        setup={setup}
        value={permissions}
        onChange={(permissions) => change({ permissions })}
      />
      {permissions === "ask" && (
        <Notice tone="need">Each goal will wait for you. To leave it alone, choose Auto.</Notice>
      )}
      {rules.offered.length > 0 && <RulesOffer {...rules} />}
      <WorkerField setup={setup} value={form.model} onChange={(model) => change({ model })} />
      <RunLimitFields limits={form} onChange={change} />
    </>
  );
}

export function RunLimitFields({ limits, onChange }: { limits: RunLimits; onChange: (part: RunLimits) => void }) {
  return (
    <div className="fields-row">
      <LimitField
        label="Goals at once"
        hint="Each has its own worktree."
        min={1}
        placeholder="2"
        value={limits.parallel ?? ""}
        onChange={(parallel) => onChange({ parallel })}
      />
      <LimitField
        label="Ceiling for all"
        hint="In US dollars; 0 is no limit."
        step="any"
        placeholder="5 times a goal’s"
        value={limits.cost ?? ""}
        onChange={(cost) => onChange({ cost })}
      />
    </div>
  );
}
