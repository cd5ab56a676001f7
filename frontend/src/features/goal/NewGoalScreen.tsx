import { useEffect, useRef, useState } from "react";
import type { Setup } from "../../api/types";
import { Button } from "../../ui/Button";
import { ErrorNotice } from "../../ui/Notice";
import { Page } from "../../ui/Page";
import { redirect } from "../../ui/route";
import { AttemptsField } from "../attempts/AttemptsField";
import { useAttachments } from "../composer/useAttachments";
import { ProblemNotice } from "../context/ProblemNotice";
import { AwaitingApproval } from "../extensions/AwaitingApproval";
import { PersonalOffer } from "../extensions/PersonalOffer";
import { useFolderPicker } from "../folder/useFolderPicker";
import { ModeChoices } from "../permissions/ModeChoices";
import { DemoOffer } from "../welcome/DemoOffer";
import { BudgetFields } from "./BudgetFields";
import { CeilingField } from "./CeilingField";
import { ChecksField } from "./ChecksField";
import { FurtherFields } from "./FurtherFields";
import { OpeningField } from "./OpeningField";
import { ProveDialog } from "./ProveDialog";
import { RulesOffer } from "./RulesOffer";
import type { Terms } from "./terms";
import { useNewGoal } from "./useNewGoal";
import { WorkerField } from "./WorkerField";
import { WorkspaceField } from "./WorkspaceField";
import { WorktreeField } from "./WorktreeField";
import "./goal.css";

export function NewGoalScreen({ setup, folder: routeFolder }: { setup: Setup; folder?: string }) {
  const attachments = useAttachments("new");
  const { form, change, folder, suggested, rules, errors, problem, inspectAgain, failure, busy, submit, addToBacklog } =
    useNewGoal(setup, attachments, routeFolder);
  const setWorkspace = (workspace: string) => change({ workspace });
  const picker = useFolderPicker(setWorkspace, folder?.path);
  const terms = { terms: form.terms, onChange: (terms: Terms) => change({ terms }) };
  const objective = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (routeFolder) objective.current?.focus();
  }, [routeFolder]);
  // A start that the instructions refuse is explained at the top, which may be out of sight.
  const problemPlace = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (problem) problemPlace.current?.scrollIntoView({ block: "nearest" });
  }, [problem]);
  const [proving, setProving] = useState(false);
  const kindSwitch = (
    <>
      {folder?.branch && <Button onClick={() => setProving(true)}>Prove a change</Button>}
      <Button onClick={() => redirect({ screen: "new", chat: !form.chat })}>
        {form.chat ? "Set a goal instead" : "Chat without a goal"}
      </Button>
    </>
  );
  return (
    <Page title={form.chat ? "New chat" : "New goal"} aside={kindSwitch}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          submit();
        }}
      >
        <WorkspaceField
          path={form.workspace}
          folder={folder}
          error={errors.workspace}
          onChange={setWorkspace}
          onBrowse={picker.open}
        />
        {problem && (
          <div ref={problemPlace}>
            <ProblemNotice
              key={problem.message}
              title="Work cannot start here yet."
              workspace={form.workspace}
              problem={problem}
              onIgnored={inspectAgain}
            />
          </div>
        )}
        {folder && <PersonalOffer project={folder.path} />}
        {folder && <AwaitingApproval key={folder.path} project={folder.path} />}
        <OpeningField
          box={objective}
          chat={form.chat}
          folder={form.workspace}
          text={form.terms.objective}
          setText={(text) => change({ terms: { ...form.terms, objective: text } })}
          attachments={attachments}
          error={errors.objective}
        />
        {!form.chat && <ChecksField {...terms} offered={suggested} />}
        {!form.chat && form.attempts === 1 && (
          <WorktreeField
            on={form.worktree ?? Boolean(folder?.working.length)}
            crowded={Boolean(folder?.working.length)}
            onChange={(worktree) => change({ worktree })}
          />
        )}
        <ModeChoices
          label="Permissions"
          setup={setup}
          value={form.permissions}
          onChange={(permissions) => change({ permissions })}
        />
        {rules.offered.length > 0 && <RulesOffer {...rules} />}
        <div className="fields-row">
          <WorkerField
            setup={setup}
            value={form.model}
            hint={folder?.model && `This project prefers ${folder.model}.`}
            error={errors.model}
            onChange={(model) => change({ model })}
          />
          {!form.chat && <BudgetFields {...terms} />}
        </div>
        {!form.chat && <CeilingField {...terms} />}
        {!form.chat && attachments.files.length === 0 && (
          <AttemptsField count={form.attempts} onChange={(attempts) => change({ attempts })} />
        )}
        {!form.chat && <FurtherFields {...terms} />}
        <ErrorNotice error={failure} />
        <div className="row new-goal-start">
          <Button type="submit" variant="main" busy={busy}>
            {form.chat ? "Start chat" : form.attempts > 1 ? `Start ${form.attempts} attempts` : "Start goal"}
          </Button>
          {!form.chat && form.attempts === 1 && attachments.files.length === 0 && (
            <Button
              busy={busy}
              title="For later. The mode and the model are chosen when it runs."
              onClick={addToBacklog}
            >
              Add to backlog
            </Button>
          )}
        </div>
      </form>
      {picker.dialog}
      {proving && folder && (
        <ProveDialog
          workspace={folder.path}
          permissions={form.permissions}
          initial={form.terms}
          offered={suggested}
          onClose={() => setProving(false)}
        />
      )}
      {!form.terms.objective && <DemoOffer />}
    </Page>
  );
}
