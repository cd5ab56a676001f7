import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "../../api/client";
import type { Conflict, Resolution } from "../../api/types";
import { Button } from "../../ui/Button";
import { plural } from "../../ui/format";
import { More, usePages } from "../../ui/More";
import { ErrorNotice, Notice } from "../../ui/Notice";
import { Output } from "../../ui/Output";
import { openSession } from "../../ui/route";
import { reasons } from "../checkpoints/PathReasons";
import { modes } from "../permissions/modes";
import "./shipping.css";

interface Props {
  session: string;
  conflicts: Conflict[];
  /** What to call the side that is not the agent's. */
  mine: string;
  /** How the agent would be given them. */
  resolution: Resolution;
  /** The controls that settle one by hand. */
  choose?: (conflict: Conflict) => ReactNode;
  children: ReactNode;
}

/** Both sides of each conflict, and the offer to have the agent resolve them. */
export function Conflicts({ session, conflicts, mine, resolution, choose, children }: Props) {
  const { shown, ...more } = usePages(conflicts);
  const resolve = useMutation({ mutationFn: () => api.resolveConflict(session, resolution), onSuccess: openSession });
  const mode = resolution.permissions && ` and in ${modes[resolution.permissions].label}`;
  return (
    <>
      <Notice tone="need" title={`${plural(conflicts.length, "file conflicts", "files conflict")}.`}>
        {children}
      </Notice>
      {shown.map((conflict) => (
        <section key={conflict.path} className="card conflict" aria-label={conflict.path}>
          <div className="row wrap">
            <code className="grow">{conflict.path}</code>
            <small>{reasons[conflict.reason]}</small>
          </div>
          <Sides conflict={conflict} mine={mine} />
          {choose?.(conflict)}
        </section>
      ))}
      <More {...more} />
      <div className="row wrap">
        <Button busy={resolve.isPending} onClick={() => resolve.mutate()}>
          Give it to the agent
        </Button>
        <small>A new goal, with the same checks{mode}, in a worktree that has both sides.</small>
      </div>
      <ErrorNotice error={resolve.error} />
    </>
  );
}

function Sides({ conflict: { clashes, removed_by, reason }, mine }: { conflict: Conflict; mine: string }) {
  if (removed_by) return <p>{removed_by === "mine" ? `It is deleted in ${mine}.` : "The agent deleted it."}</p>;
  if (clashes.length === 0) return reason === "both_changed" && <p>It cannot be compared line by line.</p>;
  return clashes.map((clash) => (
    <div key={clash.line} className="conflict-sides">
      <Side label={`In ${mine}, at line ${clash.line}`} text={clash.mine} />
      <Side label="The agent’s" text={clash.theirs} />
    </div>
  ));
}

function Side({ label, text }: { label: string; text: string }) {
  return (
    <div>
      <small>{label}</small>
      {text ? <Output>{text}</Output> : <p className="dim">These lines are removed.</p>}
    </div>
  );
}
