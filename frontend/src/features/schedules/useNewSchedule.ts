import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { queryClient } from "../../api/cache";
import { api } from "../../api/client";
import { folderQuery } from "../../api/queries";
import { previewQuery, refreshSchedules } from "../../api/schedules";
import type { Schedule, ScheduleTask } from "../../api/types";
import { useDebounced } from "../../ui/hooks";
import { redirect } from "../../ui/route";
import { useStoredState } from "../../ui/useStoredState";
import { limitsOf, type RunLimits } from "../backlog/RunFields";
import { blankTerms, formOf, requestOf, type Terms } from "../goal/terms";
import { blankWhen, timingOf, type When, whenOf } from "./timing";

export interface Form {
  kind: "message" | "goal" | "backlog" | "verify";
  when: When;
  workspace: string;
  terms: Terms;
  worktree: boolean;
  model: string;
  /** The session whose checks are to run. */
  verify: string;
  limits?: RunLimits;
}

const blankForm = (): Form => ({
  kind: "message",
  when: blankWhen(),
  workspace: "",
  terms: blankTerms,
  worktree: false,
  model: "",
  verify: "",
});

function taskOf(
  { kind, workspace, model, terms, worktree, verify, limits = {} }: Form,
  suggested: string[],
): ScheduleTask {
  if (kind === "verify") return { verify };
  if (kind === "backlog") return { workspace, model, backlog: limitsOf(limits) };
  if (kind === "message") return { workspace, model, message: terms.objective };
  return { workspace, model, goal: { ...requestOf(terms, suggested), worktree } };
}

function problemsOf({ kind, when, workspace, terms, verify }: Form) {
  const missing = (text: string, message: string) => (text.trim() ? undefined : message);
  const wanted = kind === "goal" ? "Say what the agent should achieve." : "Write a message.";
  const ofWork = {
    workspace: missing(workspace, "Choose the folder to work in."),
    objective: kind === "backlog" ? undefined : missing(terms.objective, wanted),
  };
  return {
    when: timingOf(when) ? undefined : "Fill this in.",
    ...(kind === "verify" ? { verify: missing(verify, "Choose a goal.") } : ofWork),
  };
}

function formFor({ timing, task }: Schedule): Form {
  const { goal, backlog, message = "", verify = "", workspace = "", model = "" } = task;
  return {
    kind: verify ? "verify" : backlog ? "backlog" : goal ? "goal" : "message",
    when: whenOf(timing),
    workspace,
    model,
    verify,
    terms: goal ? formOf(goal) : { ...blankTerms, objective: message },
    worktree: Boolean(goal?.worktree),
    limits: { parallel: backlog?.parallel?.toString(), cost: backlog?.max_cost?.toString() },
  };
}

/** The state of the form for a new schedule, or for changing a saved one. */
export function useNewSchedule(saved?: Schedule) {
  const draft = useStoredState("new-schedule", blankForm());
  const edited = useState(() => (saved ? formFor(saved) : blankForm()));
  const [form, update]: readonly [Form, (change: (old: Form) => Form) => void] = saved ? edited : draft;
  const typing = useDebounced(form.workspace, 200) !== form.workspace;
  const folder = useQuery({ ...folderQuery(form.workspace), enabled: form.workspace !== "" && !typing });
  const suggested = saved?.task.goal ? (saved.task.goal.checks ?? []) : (folder.data?.suggested_checks ?? []);
  const timing = timingOf(form.when) ?? {};

  const add = useMutation({
    mutationFn() {
      const task = taskOf(form, suggested);
      if (!saved) return api.addSchedule({ timing, task });
      const keepsTime = JSON.stringify(form.when) === JSON.stringify(whenOf(saved.timing));
      return api.editSchedule(saved.id, { task, timing: keepsTime ? undefined : timing });
    },
    async onSuccess() {
      await refreshSchedules();
      update(({ workspace }) => ({ ...blankForm(), workspace }));
      redirect({ screen: "schedules" });
    },
  });

  const [tried, setTried] = useState(false);
  const problems = problemsOf(form);
  const errors: Partial<Record<"when" | "workspace" | "objective" | "verify", string>> = {
    ...(tried && problems),
    ...(folder.error && { workspace: folder.error.message }),
  };
  const shown = [folder.error, queryClient.getQueryState(previewQuery(timing).queryKey)?.error];
  return {
    form,
    change(part: Partial<Form>) {
      if (add.isError) add.reset();
      update((old) => ({ ...old, ...part }));
    },
    folder: folder.data,
    suggested,
    errors,
    // A bad folder and a bad timing are already reported at their fields.
    failure: shown.some((error) => error && error.message === add.error?.message) ? null : add.error,
    // A goal must not be stored before its suggested checks have been shown.
    busy: add.isPending || (form.kind === "goal" && form.workspace !== "" && folder.isPending),
    submit() {
      setTried(true);
      if (!Object.values(problems).some(Boolean)) add.mutate();
    },
  };
}
