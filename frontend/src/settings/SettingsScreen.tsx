import { type SubmitEvent, useState } from "react";
import { api } from "../api/client";
import { useSettingsAction } from "../api/queries";
import type { Setup } from "../api/types";
import { StorageCard } from "../checkpoints/StorageCard";
import { MemoryCard } from "../memory/MemoryCard";
import { Button } from "../ui/Button";
import { Card } from "../ui/Card";
import { Field } from "../ui/Field";
import { ErrorNotice } from "../ui/Notice";
import { Page } from "../ui/Page";
import { ModeChoices } from "./ModeChoices";
import { ModelInput } from "./ModelInput";
import { Providers } from "./Providers";
import { ReasonixCard } from "./ReasonixCard";
import { splitModel } from "./splitModel";
import { WithSettings } from "./WithSettings";

export function SettingsScreen() {
  return (
    <WithSettings>
      {(setup) => (
        <Page title="Settings">
          <Providers setup={setup} />
          <Card title="New goals and chats">
            <div className="stack">
              {setup.providers.length > 0 && <DefaultModel key={setup.model} setup={setup} />}
              <DefaultMode setup={setup} />
            </div>
          </Card>
          <MemoryCard />
          <StorageCard />
          <ReasonixCard />
          <Card title="Settings file">
            <code>{setup.config_file}</code>
            <small>You can edit it by hand. Changes apply to the next piece of work.</small>
          </Card>
        </Page>
      )}
    </WithSettings>
  );
}

function DefaultModel({ setup }: { setup: Setup }) {
  const [model, setModel] = useState(setup.model);
  const save = useSettingsAction(api.addProvider);
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    save.mutate(splitModel(model.trim(), setup));
  };
  return (
    <form onSubmit={submit}>
      <Field label="Default model" error={save.error?.message}>
        {(control) => (
          <div className="row">
            <ModelInput {...control} required setup={setup} value={model} onChange={setModel} />
            <Button type="submit" disabled={model === setup.model} busy={save.isPending}>
              Save
            </Button>
          </div>
        )}
      </Field>
    </form>
  );
}

function DefaultMode({ setup }: { setup: Setup }) {
  const save = useSettingsAction(api.setDefaults);
  return (
    <>
      <ModeChoices
        label="Default permissions"
        setup={setup}
        value={save.isPending ? save.variables.permissions : setup.permissions}
        onChange={(permissions) => save.mutate({ permissions })}
      />
      <ErrorNotice error={save.error} />
    </>
  );
}
