import { useMutation } from "@tanstack/react-query";
import { type SubmitEvent, useState } from "react";
import { api } from "../../api/client";
import { showSettings } from "../../api/queries";
import type { ModelSettings, Setup } from "../../api/types";
import { Button } from "../../ui/Button";
import { Card } from "../../ui/Card";
import { Confirm } from "../../ui/Confirm";
import { Field } from "../../ui/Field";
import { describeSettings, poolPrefix } from "./describe";
import { ModelDialog } from "./ModelDialog";
import { ModelInput } from "./ModelInput";
import { settingsFor } from "./modelForm";

export function Overrides({ setup }: { setup: Setup }) {
  const [editing, setEditing] = useState<ModelSettings>();
  const [resetting, setResetting] = useState<string>();
  return (
    <Card title="Settings for each model">
      <small>What you set here outranks the provider’s list and the catalogue.</small>
      {setup.models.map((model) => (
        <div key={model.name} className="entry">
          <div className="row">
            <div className="grow">
              <b>{model.name}</b>
              <small>{describeSettings(model)}</small>
            </div>
            <Button aria-label={`Change ${model.name}`} onClick={() => setEditing(model)}>
              Change
            </Button>
            <Button aria-label={`Reset ${model.name}`} onClick={() => setResetting(model.name)}>
              Reset
            </Button>
          </div>
        </div>
      ))}
      <Picker setup={setup} onPick={(name) => setEditing(settingsFor(name, setup))} />
      {editing && <ModelDialog setup={setup} saved={editing} onClose={() => setEditing(undefined)} />}
      {resetting && (
        <Confirm
          title={`Reset ${resetting}?`}
          action="Reset"
          run={() => api.setModel({ name: resetting }).then(showSettings)}
          onClose={() => setResetting(undefined)}
        >
          Belay forgets what you set for it, and goes by its catalogue.
        </Confirm>
      )}
    </Card>
  );
}

/** Resolves to the backend's own name for what was typed. */
async function fullName(typed: string): Promise<string> {
  const name = (await api.getHealth(typed)).choices[0]?.name ?? typed;
  if (name.startsWith(poolPrefix)) throw new Error(`${name} is a pool. Choose one of its models.`);
  return name;
}

function Picker({ setup, onPick }: { setup: Setup; onPick: (name: string) => void }) {
  const [typed, setTyped] = useState("");
  const pick = useMutation({
    mutationFn: fullName,
    onSuccess(name) {
      setTyped("");
      onPick(name);
    },
  });
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    pick.mutate(typed.trim());
  };
  return (
    <form className="entry" onSubmit={submit}>
      <Field label="Model to adjust" error={pick.error?.message}>
        {(control) => (
          <div className="row">
            <ModelInput
              {...control}
              required
              noPools
              placeholder="Pick a model, or type its name"
              setup={setup}
              value={typed}
              onChange={setTyped}
            />
            <Button type="submit" busy={pick.isPending}>
              Adjust…
            </Button>
          </div>
        )}
      </Field>
    </form>
  );
}
