import { TriangleAlert } from "lucide-react";
import type { Restoration, RestoreStep } from "../api/types";
import { Button } from "../ui/Button";
import { plural } from "../ui/format";
import { More, usePages } from "../ui/More";
import { Notice } from "../ui/Notice";
import { PathReasons } from "./PathReasons";

interface Props {
  steps: RestoreStep[];
  unticked: ReadonlySet<string>;
  /** Absent if it is all or nothing. */
  onChange?: (unticked: ReadonlySet<string>) => void;
}

/** What a restore writes and deletes, with what is not the agent's work first. */
export function Steps({ steps, unticked, onChange }: Props) {
  const flagged = steps.filter((step) => step.changed_by_others);
  const { shown, ...more } = usePages([...flagged, ...steps.filter((step) => !step.changed_by_others)]);
  const isTicked = ({ path }: RestoreStep) => !unticked.has(path);
  const tick = (some: RestoreStep[], ticked: boolean) => {
    const next = new Set(unticked);
    for (const { path } of some) next[ticked ? "delete" : "add"](path);
    onChange?.(next);
  };
  const atRisk = flagged.some(isTicked);
  const them = flagged.length === 1 ? "it" : "them";
  return (
    <>
      {flagged.length > 0 && (
        <Notice
          tone="need"
          title={`${plural(flagged.length, "file was", "files were")} changed by you or another program.`}
          actions={
            onChange && (
              <Button busy={!atRisk} onClick={() => tick(flagged, false)}>
                Leave {them} out
              </Button>
            )
          }
        >
          {atRisk ? "Restoring replaces those changes too." : "Those changes will stay."}
        </Notice>
      )}
      <fieldset className="paths" aria-label="Files to change">
        {onChange && steps.length > 1 && (
          <label className="row dim">
            <input
              type="checkbox"
              checked={steps.every(isTicked)}
              onChange={({ target }) => tick(steps, target.checked)}
            />
            All files
          </label>
        )}
        {shown.map((step) =>
          onChange ? (
            <label key={step.action + step.path} className="row">
              <input type="checkbox" checked={isTicked(step)} onChange={({ target }) => tick([step], target.checked)} />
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

function Step({ step: { path, folder, action, changed_by_others }, ticked }: { step: RestoreStep; ticked: boolean }) {
  return (
    <>
      <code className="grow">{folder ? `${path}/` : path}</code>
      {changed_by_others && (
        <span className="pill need">
          <TriangleAlert />
          not the agent's change
        </span>
      )}
      <small className={ticked && action === "delete" ? "step-action bad" : "step-action"}>
        {ticked ? action : "keep"}
      </small>
    </>
  );
}

/** What stays as it is, and why. */
export function Untouched({ plan: { conflicts, left } }: { plan: Restoration }) {
  return (
    <>
      {conflicts.length > 0 && (
        <Notice tone="need" title={`${plural(conflicts.length, "file conflicts", "files conflict")}.`}>
          Your version stays, and the agent's remains in the worktree.
          <PathReasons paths={conflicts} />
        </Notice>
      )}
      {left.length > 0 && (
        <div>
          <small>Left alone, since a change to them could not be undone:</small>
          <PathReasons paths={left} />
        </div>
      )}
    </>
  );
}
