import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import { refresh } from "../../api/cache";
import { api } from "../../api/client";
import { ApiError } from "../../api/error";
import { projectQuery } from "../../api/queries";
import type { Mode, Setup } from "../../api/types";
import { useDebounced } from "../../ui/hooks";
import { navigate, openBacklog, openSession, redirect, useRoute } from "../../ui/route";
import { useStoredState } from "../../ui/useStoredState";
import type { useAttachments } from "../composer/useAttachments";
import { blankTerms, requestOf, type Terms } from "./terms";
import { useOfferedRules } from "./useOfferedRules";

interface Form {
  workspace: string;
  terms: Terms;
  worktree?: boolean;
  attempts?: number;
  /** These two are absent while the user goes with the defaults. */
  model?: string;
  permissions?: Mode;
}

/** The state of the new-goal form. A folder in the route becomes its workspace. */
export function useNewGoal(setup: Setup, { files, remove }: ReturnType<typeof useAttachments>, routeFolder?: string) {
  const [kept, update] = useStoredState<Form>("new-goal", { workspace: "", terms: blankTerms });
  const change = (part: Partial<Form>) => update((old) => ({ ...old, ...part }));

  const route = useRoute();
  const adopt = useEffectEvent((workspace: string) => {
    change({ workspace });
    redirect({ screen: "new" });
  });
  useEffect(() => {
    if (routeFolder) adopt(routeFolder);
  }, [routeFolder]);

  const typing = useDebounced(kept.workspace, 200) !== kept.workspace;
  const folder = useQuery({ ...projectQuery(kept.workspace), enabled: kept.workspace !== "" && !typing });
  const form = {
    ...kept,
    chat: route.screen === "new" && route.chat,
    attempts: files.length > 0 ? 1 : (kept.attempts ?? 1),
    model: kept.model ?? folder.data?.model ?? setup.model,
    permissions: kept.permissions ?? setup.permissions,
  };
  const suggested = folder.data?.suggested_checks ?? [];
  const terms = requestOf(form.terms, suggested);
  const rules = useOfferedRules(setup, form.permissions, folder.data?.path, terms.checks ?? []);

  const start = useMutation({
    mutationFn(workspace: string) {
      const work = { workspace, model: form.model, permissions: form.permissions, allow: rules.chosen };
      const attachments = files.map(({ name, data }) => ({ name, data }));
      if (form.chat) return api.startSession({ ...work, attachments, text: form.terms.objective });
      if (form.attempts > 1) return api.startAttempts({ ...work, ...terms, attempts: form.attempts });
      return api.startGoal({ ...work, ...terms, attachments, worktree: form.worktree });
    },
    onSuccess(session) {
      remove(files);
      // With no default model, the one just chosen saves choosing again.
      update(({ workspace, model }) => ({ workspace, terms: blankTerms, model: setup.model ? undefined : model }));
      if (session.attempt) navigate({ screen: "attempts", id: session.session_id });
      else openSession(session);
    },
  });
  const enlist = useMutation({
    mutationFn: (workspace: string) => api.addToBacklog({ workspace, ...terms }),
    onSuccess(_, workspace) {
      change({ terms: blankTerms });
      openBacklog(folder.data?.path ?? workspace);
    },
  });

  const [tried, setTried] = useState(false);
  const missing = (text: string, message: string) => (text.trim() ? undefined : message);
  const problems = {
    workspace: missing(form.workspace, "Choose the folder to work in."),
    objective: missing(form.terms.objective, form.chat ? "Write a message." : "Say what the agent should achieve."),
    model: missing(form.model || setup.model, "Choose a model. There is no default one."),
  };

  // A refusal says nothing of a workspace that was chosen after it.
  const last = enlist.submittedAt > start.submittedAt ? enlist : start;
  const refusal = last.variables === form.workspace ? last.error : null;
  const badFile = refusal instanceof ApiError && refusal.file ? refusal : undefined;
  const problem = badFile ?? folder.data?.problem;

  return {
    form,
    change,
    folder: folder.data,
    suggested,
    rules,
    errors: { ...(tried && problems), ...(folder.error && { workspace: folder.error.message }) },
    /** Why the workspace's instructions cannot be loaded. */
    problem,
    inspectAgain: () => refresh(projectQuery(form.workspace).queryKey).then(last.reset),
    // A bad folder and bad instructions are already reported at the workspace's field.
    failure: [folder.error?.message, problem?.message].includes(refusal?.message) ? null : refusal,
    // A goal must not start before its suggested checks have been shown.
    busy: last.isPending || (form.workspace !== "" && folder.isPending),
    addToBacklog() {
      setTried(true);
      if (!problems.workspace && !problems.objective) enlist.mutate(form.workspace);
    },
    submit() {
      setTried(true);
      if (!Object.values(problems).some(Boolean)) start.mutate(form.workspace);
    },
  };
}
