import { useQuery } from "@tanstack/react-query";
import { schedulesQuery } from "../../api/schedules";
import type { Schedule, Setup } from "../../api/types";
import { Button } from "../../ui/Button";
import { Choices } from "../../ui/Choices";
import { Loading } from "../../ui/EmptyState";
import { ErrorNotice } from "../../ui/Notice";
import { Page } from "../../ui/Page";
import { navigate } from "../../ui/route";
import { WithSettings } from "../../ui/WithSettings";
import { RunLimitFields } from "../backlog/RunFields";
import { useFolderPicker } from "../folder/useFolderPicker";
import { BudgetFields } from "../goal/BudgetFields";
import { CeilingField } from "../goal/CeilingField";
import { ChecksField } from "../goal/ChecksField";
import { FurtherFields } from "../goal/FurtherFields";
import { ObjectiveField } from "../goal/fields";
import type { Terms } from "../goal/terms";
import { WorkerField } from "../goal/WorkerField";
import { WorkspaceField } from "../goal/WorkspaceField";
import { WorktreeField } from "../goal/WorktreeField";
import { Conditions } from "./Conditions";
import { FinishedGoalField } from "./FinishedGoalField";
import { SchedulesScreen } from "./SchedulesScreen";
import { type Form, useNewSchedule } from "./useNewSchedule";
import { WhenFields } from "./WhenFields";
import "./schedules.css";

const kinds: { value: Form["kind"]; label: string; hint: string }[] = [
  { value: "message", label: "Send a message", hint: "In a new chat each time." },
  { value: "goal", label: "Start a goal", hint: "Works until its checks pass." },
  { value: "backlog", label: "Run a backlog", hint: "Whatever is on it by then." },
  { value: "verify", label: "Recheck a goal", hint: "Uses no model." },
];

export const NewScheduleScreen = () => <WithSettings>{(setup) => <NewSchedule setup={setup} />}</WithSettings>;

export function EditScheduleScreen({ id }: { id: string }) {
  const { data, error } = useQuery(schedulesQuery);
  const saved = data?.schedules.find((schedule) => schedule.id === id);
  if (saved) return <WithSettings>{(setup) => <NewSchedule key={id} setup={setup} saved={saved} />}</WithSettings>;
  return data || error ? <SchedulesScreen /> : <Loading />;
}

function NewSchedule({ setup, saved }: { setup: Setup; saved?: Schedule }) {
  const state = useNewSchedule(saved);
  const { form, change, errors } = state;
  const picker = useFolderPicker((workspace) => change({ workspace }), state.folder?.path);
  return (
    <Page title={saved ? "Edit the schedule" : "New schedule"}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          state.submit();
        }}
      >
        <Choices label="What to do" options={kinds} value={form.kind} onChange={(kind) => change({ kind })} />
        <WhenFields when={form.when} error={errors.when} onChange={(when) => change({ when })} />
        {form.kind === "verify" ? (
          <FinishedGoalField value={form.verify} error={errors.verify} onChange={(verify) => change({ verify })} />
        ) : (
          <WorkFields setup={setup} state={state} onBrowse={picker.open} />
        )}
        <Conditions mode={setup.permissions} />
        <ErrorNotice error={state.failure} />
        <div className="row">
          <Button type="submit" variant="main" busy={state.busy}>
            {saved ? "Save" : "Add schedule"}
          </Button>
          <Button onClick={() => navigate({ screen: "schedules" })}>Cancel</Button>
        </div>
      </form>
      {picker.dialog}
    </Page>
  );
}

interface WorkProps {
  setup: Setup;
  state: ReturnType<typeof useNewSchedule>;
  onBrowse: () => void;
}

function WorkFields({ setup, state: { form, change, folder, suggested, errors }, onBrowse }: WorkProps) {
  const isGoal = form.kind === "goal";
  const terms = { terms: form.terms, onChange: (terms: Terms) => change({ terms }) };
  return (
    <>
      <WorkspaceField
        path={form.workspace}
        folder={folder}
        error={errors.workspace}
        onChange={(workspace) => change({ workspace })}
        onBrowse={onBrowse}
      />
      {form.kind === "backlog" ? (
        <RunLimitFields
          limits={form.limits ?? {}}
          onChange={(part) => change({ limits: { ...form.limits, ...part } })}
        />
      ) : (
        <ObjectiveField {...terms} chat={!isGoal} error={errors.objective} />
      )}
      {isGoal && <ChecksField {...terms} offered={suggested} />}
      {isGoal && <WorktreeField on={form.worktree} crowded={false} onChange={(worktree) => change({ worktree })} />}
      <div className="fields-row">
        <WorkerField
          setup={setup}
          value={form.model}
          hint={setup.model ? "If empty, your default at each run." : "There is no default one."}
          onChange={(model) => change({ model })}
        />
        {isGoal && <BudgetFields {...terms} />}
      </div>
      {isGoal && <CeilingField {...terms} />}
      {isGoal && <FurtherFields {...terms} />}
    </>
  );
}
