import { useRef } from "react";
import { api } from "../../api/client";
import { hasCode } from "../../api/error";
import type { Backlog, BacklogItem, Setup } from "../../api/types";
import { Disclosure } from "../../ui/Disclosure";
import { Field } from "../../ui/Field";
import { plural } from "../../ui/format";
import { useStoredState } from "../../ui/useStoredState";
import { submitOnModifiedEnter } from "../goal/fields";
import { modes } from "../permissions/modes";
import { FormDialog } from "./FormDialog";
import { tally } from "./looks";
import { RunFields, useRun } from "./RunFields";

interface Props {
  setup: Setup;
  backlog: Backlog;
  onClose: () => void;
}

export function RunDialog({ setup, backlog, onClose }: Props) {
  const run = useRun(setup, backlog);
  return (
    <FormDialog title="Run the backlog" action="Run" run={run.start} onClose={onClose}>
      <p className="dim">
        The goals start in order, from your last commit, and each that completes becomes a local branch. Your checkout
        stays as it is, and nothing is pushed.
      </p>
      <RunFields run={run} />
    </FormDialog>
  );
}

export function SendBackDialog({ setup, backlog, item, onClose }: Props & { item: BacklogItem }) {
  const [note, update] = useStoredState(`backlog-note:${item.id}`, "");
  const run = useRun(setup, backlog);
  // If only the run is refused, trying again must not send the note twice.
  const sent = useRef(false);
  const send = async () => {
    let running = false;
    if (!sent.current) ({ running } = await api.sendBack(item.id, note));
    sent.current = true;
    // A run that has ended since this opened is not begun again, since its mode was not shown.
    if (!running && !backlog.running) {
      await run.start().catch((error: Error) => {
        if (!hasCode(error, "busy")) throw new Error(`It was sent back, but the backlog cannot run. ${error.message}`);
      });
    }
    update(() => "");
  };
  const others = tally(backlog.items.filter(({ id }) => id !== item.id)).toDo;
  const mode = modes[run.form.permissions].label;
  return (
    <FormDialog
      title={`Send back “${item.title}”`}
      action={backlog.running ? "Send back" : "Send back and run"}
      run={send}
      onClose={onClose}
    >
      <Field label="Note" hint="The agent goes on from its work so far, on the same branch.">
        {(control) => (
          <textarea
            {...control}
            className="input"
            rows={4}
            required
            readOnly={sent.current}
            placeholder="What should be different?"
            value={note}
            onChange={({ target }) => update(() => target.value)}
            onKeyDown={submitOnModifiedEnter}
          />
        )}
      </Field>
      {!backlog.running && (
        <Disclosure
          summary={`The backlog then runs in ${mode}${others ? `, with ${plural(others, "other goal")} in line` : ""}`}
        >
          <div className="stack">
            <RunFields run={run} />
          </div>
        </Disclosure>
      )}
    </FormDialog>
  );
}
