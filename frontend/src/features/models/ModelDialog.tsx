import { useQuery } from "@tanstack/react-query";
import { type SubmitEvent, useState } from "react";
import { api } from "../../api/client";
import { factsQuery, useModels } from "../../api/models";
import { useSettingsAction } from "../../api/queries";
import type { ModelSettings, Setup } from "../../api/types";
import { Dialog, SaveActions } from "../../ui/Dialog";
import { exact } from "../../ui/format";
import { LimitField } from "../../ui/LimitField";
import { ErrorNotice } from "../../ui/Notice";
import { SelectField } from "../../ui/SelectField";
import { efforts } from "./describe";
import { ModelList } from "./ModelList";
import { formOf, type ModelForm, settingsOf } from "./modelForm";
import { PriceFields } from "./PriceFields";
import { withChanges } from "./withChanges";

export function ModelDialog({ setup, saved, onClose }: { setup: Setup; saved: ModelSettings; onClose: () => void }) {
  const [form, setForm] = useState(formOf(saved));
  const change = (part: Partial<ModelForm>) => setForm({ ...form, ...part });
  const { data: facts } = useQuery(factsQuery(saved.name));
  const listed = useModels(setup).models.find(({ id }) => id === saved.name)?.window;
  const save = useSettingsAction(api.setModel);
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const now = setup.models.find(({ name }) => name === saved.name) ?? { name: saved.name };
    save.mutate(settingsOf(saved.name, withChanges(formOf(now), formOf(saved), form)), { onSuccess: onClose });
  };
  // The facts include what is saved, so they tell what an empty field means only where nothing is.
  return (
    <Dialog title={saved.name} onClose={onClose}>
      <form className="stack" onSubmit={submit}>
        <p className="dim">Leave a field empty, and what it shows in grey applies.</p>
        <div className="model-fields">
          <LimitField
            label="Context window"
            hint={listed ? `In tokens. The provider says ${exact(listed)}.` : "In tokens."}
            min={1}
            placeholder={facts && !saved.window ? exact(facts.window) : "Automatic"}
            value={form.window}
            onChange={(window) => change({ window })}
          />
          <LimitField
            label="Longest reply"
            hint="In tokens."
            min={1}
            placeholder="Automatic"
            value={form.max_output}
            onChange={(max_output) => change({ max_output })}
          />
        </div>
        <div className="model-fields">
          <SelectField
            label="Reasoning effort"
            options={{ "": "The provider’s default", ...efforts }}
            value={form.effort}
            onChange={(effort) => change({ effort })}
          />
          <SelectField
            label="Images"
            options={{ "": "Automatic", yes: "It can see them", no: "It cannot see them" }}
            value={form.images}
            onChange={(images) => change({ images })}
          />
        </div>
        <PriceFields form={form} standard={saved.price ? undefined : facts} onChange={change} />
        <ModelList
          label="Channels"
          hint="The same model at other providers, to fall back on in this order."
          noun="Channel"
          setup={setup}
          rows={form.channels}
          onChange={(channels) => change({ channels })}
        />
        <ErrorNotice error={save.error} />
        <SaveActions busy={save.isPending} />
      </form>
    </Dialog>
  );
}
