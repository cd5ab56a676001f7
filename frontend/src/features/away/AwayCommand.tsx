import { type SubmitEvent, useState } from "react";
import { api } from "../../api/client";
import { useSettingsAction } from "../../api/queries";
import { Button } from "../../ui/Button";
import { Field, literal } from "../../ui/Field";

export function AwayCommand({ saved }: { saved: string }) {
  const [typed, setTyped] = useState<string>();
  const command = typed ?? saved;
  const save = useSettingsAction(api.setDefaults);
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    save.mutate({ away_command: command }, { onSuccess: () => setTyped(undefined) });
  };
  return (
    <form onSubmit={submit}>
      <Field
        label="Run a command"
        hint="It gets a line of JSON on its input when a goal ends or needs you, so it can reach your phone."
        error={save.error?.message}
      >
        {(control) => (
          <div className="row">
            <input
              {...control}
              {...literal}
              className="input input-code grow"
              value={command}
              onChange={({ target }) => setTyped(target.value)}
            />
            {command !== saved && (
              <Button type="submit" busy={save.isPending}>
                Save
              </Button>
            )}
          </div>
        )}
      </Field>
    </form>
  );
}
