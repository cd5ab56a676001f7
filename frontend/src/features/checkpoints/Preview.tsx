import { TriangleAlert } from "lucide-react";
import type { Restoration, RestoreStep } from "../../api/types";
import { Button } from "../../ui/Button";
import { plural } from "../../ui/format";
import { More, usePages } from "../../ui/More";
import { Notice } from "../../ui/Notice";
import { PathReasons } from "./PathReasons";

interface Props {
  steps: RestoreStep[];
  unticked: ReadonlySet<string>;
  /** Absent if it is all or nothing. */
  onTick?: (steps: RestoreStep[], ticked: boolean) => void;
}

/** What a restore writes and deletes, with what is not the agent's work first. */
export function Steps({ steps, unticked, onTick }: Props) {
  const flagged = steps.filter((step) => step.changed_by_others);
  const { shown, ...more } = usePages([...flagged, ...steps.filter((step) => !step.changed_by_others)]);
  const isTicked = ({ path }: RestoreStep) => !unticked.has(path);
  const atRisk = flagged.some(isTicked);
  const them = flagged.length === 1 ? "it" : "them";
  return (
    <>
      {flagged.length > 0 && (
        <Notice
          tone="need"
          title={`${plural(flagged.length, "file was", "files were")} changed by you or another program.`}
          actions={onTick && atRisk && <Button onClick={() => onTick(flagged, false)}>Leave {them} out</Button>}
        >
          {atRisk
            ? "Restoring replaces those changes too."
            : `Those changes will stay, with any of the agent’s beside them, unless you tick ${them}.`}
        </Notice>
      )}
      <fieldset className="paths" aria-label="Files to change">
        {onTick && steps.length > 1 && (
          <label className="row dim">
            <input
              type="checkbox"
              checked={steps.every(isTicked)}
              onChange={({ target }) => onTick(steps, target.checked)}
            />
            All files
          </label>
        )}
        {shown.map((step) =>
          onTick ? (
            <label key={step.action + step.path} className="row">
              <input
                type="checkbox"
                checked={isTicked(step)}
                onChange={({ target }) => onTick([step], target.checked)}
              />
              <Step step={step} ticked={isTicked(step)} />
            </label>
          ) : (
            <p key={step.action + step.path} className="row">
              <Step step={step} ticked />
            </p>
          ),
        )}
        <More {...more} />
      </fieldset>
    </>
  );
}

function Step({
  step: { path, folder, action, changed_by_others, as_others_left_it, git },
  ticked,
}: {
  step: RestoreStep;
  ticked: boolean;
}) {
  if (git) {
    return (
      <>
        <span className="grow git-step">
          Git
          {git.map((change) => (
            <small key={change}>{change}</small>
          ))}
        </span>
        <small className="step-action">{ticked ? "undo" : "keep"}</small>
      </>
    );
  }
  return (
    <>
      <code className="grow">{folder ? `${path}/` : path}</code>
      {as_others_left_it && <small>as you last left it</small>}
      {changed_by_others && (
        <span className="pill need">
          <TriangleAlert />
          changed by others
        </span>
      )}
      <small className={ticked && action === "delete" ? "step-action bad" : "step-action"}>
        {ticked ? action : "keep"}
      </small>
    </>
  );
}

/** What stays as it is, and why. */
export function Untouched({ plan: { conflicts, left, git_problems } }: { plan: Restoration }) {
  const gone = left.filter((entry) => entry.gone);
  const staying = left.filter((entry) => !entry.gone);
  return (
    <>
      {conflicts.length > 0 && (
        <Notice tone="need" title={`${plural(conflicts.length, "file conflicts", "files conflict")}.`}>
          Your version stays, and the agent's remains in the worktree.
          <PathReasons paths={conflicts} />
        </Notice>
      )}
      {git_problems?.map((problem) => (
        <Notice key={problem} tone="need">
          {problem}
        </Notice>
      ))}
      {gone.length > 0 && (
        <div>
          <small>Missing, and not kept by Belay:</small>
          <PathReasons paths={gone} />
        </div>
      )}
      {staying.length > 0 && (
        <div>
          <small>Left alone, since a change to them could not be undone:</small>
          <PathReasons paths={staying} />
        </div>
      )}
    </>
  );
}
