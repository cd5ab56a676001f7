import { useMutation } from "@tanstack/react-query";
import { type ReactNode, type SubmitEvent, useState } from "react";
import { api } from "../../api/client";
import { hasCode } from "../../api/error";
import { useSettingsAction } from "../../api/queries";
import type { Connection, Preset, Provider, Setup } from "../../api/types";
import { Button } from "../../ui/Button";
import { Choices } from "../../ui/Choices";
import { Field, literal } from "../../ui/Field";
import { ErrorNotice, Notice } from "../../ui/Notice";
import { Suggest } from "../../ui/Suggest";
import { suggestionOf, usualFirst } from "./describe";
import { TestResult } from "./TestResult";
import { WireField } from "./WireField";
import "./models.css";

const other: Preset = { name: "", label: "Other", base_url: "", wire: "chat", needs_key: false };

/** A name that no provider has, so that a second Ollama does not replace the first. */
function freeName(wanted: string, { providers }: Setup): string {
  let name = wanted;
  for (let n = 2; providers.some((provider) => provider.name === name); n++) name = `${wanted}-${n}`;
  return name;
}

const reveal = (element: HTMLElement | null) => element?.scrollIntoView({ block: "center" });

interface Props {
  setup: Setup;
  /** The provider to change; absent to add one. */
  saved?: Provider;
  onSaved: (name: string) => void;
  /** Places the Save button. */
  actions: (save: ReactNode) => ReactNode;
}

export function ProviderForm({ setup, saved, onSaved, actions }: Props) {
  const presets = [...setup.presets, other];
  const [preset, setPreset] = useState(saved ? other : (presets[0] ?? other));
  const start = ({ name, base_url, wire }: Provider | Preset) => ({
    name: saved ? name : freeName(name || "custom", setup),
    base_url,
    wire,
    key: "",
  });
  const [connection, setConnection] = useState(start(saved ?? preset));
  const [model, setModel] = useState("");
  const [named, setNamed] = useState(false);

  const test = useMutation({ mutationFn: api.listModels });
  // Coming to the model's field asks too, but shows no notice, which would move that field away.
  const offer = useMutation({ mutationFn: api.listModels });
  const listed = test.data ?? offer.data;
  const save = useSettingsAction(api.addProvider);

  const change = (part: Connection) => {
    test.reset();
    offer.reset();
    save.reset();
    setConnection({ ...connection, ...part });
  };
  const bind = (field: "name" | "base_url" | "key") => ({
    ...literal,
    className: "input",
    value: connection[field],
    onChange: (event: { target: HTMLInputElement }) => change({ [field]: event.target.value }),
  });
  // Choosing another provider also drops the key, which must not reach a server that it was not meant for.
  const choose = (name: string) => {
    const chosen = presets.find((candidate) => candidate.name === name) ?? other;
    setPreset(chosen);
    setModel("");
    setNamed(false);
    change(start(chosen));
  };
  // A second Save, after the provider's list has refused the model, insists on it.
  const unlisted = hasCode(save.error, "not_found");
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    save.mutate({ ...connection, model, unlisted }, { onSuccess: () => onSaved(connection.name) });
  };
  const pick = (id: string) => {
    save.reset();
    setModel(id);
  };
  const list = () => {
    if (!listed && !offer.isPending) offer.mutate(connection);
  };
  const showsName = !saved && (preset === other || named || connection.name !== preset.name);
  const noMatch = listed ? "Not in the provider’s list." : (offer.error?.message ?? "Asking for the models…");

  const savedKeyHint =
    connection.base_url === saved?.base_url
      ? "Leave it empty to keep the saved key."
      : "Saved keys are not sent to a new address, and saving forgets them. Enter the key for this one.";
  const usualKey = connection.base_url === preset.base_url && preset.key_env;
  const hostedKeyHint = usualKey ? `Leave it empty to use ${usualKey}.` : undefined;
  const keyHint = preset.needs_key ? hostedKeyHint : "Leave it empty if the server needs none.";
  return (
    <form className="stack" onSubmit={submit}>
      {!saved && (
        <Choices
          label="Provider"
          options={presets.map(({ name, label }) => ({ value: name, label }))}
          value={preset.name}
          onChange={choose}
        />
      )}
      <div className="provider-address">
        <Field label="Base URL">
          {(control) => (
            <input {...control} {...bind("base_url")} placeholder={preset.example ?? "https://example.com/v1"} />
          )}
        </Field>
        {showsName && (
          <Field label="Name">
            {(control) => <input {...control} {...bind("name")} onFocus={() => setNamed(true)} />}
          </Field>
        )}
      </div>
      {(preset === other || connection.base_url !== preset.base_url) && (
        <WireField value={connection.wire} onChange={(wire) => change({ wire })} />
      )}
      <Field
        label={saved && saved.accounts.length > 1 ? `API key of ${saved.accounts[0]?.name}` : "API key"}
        hint={saved?.accounts.some(({ key_place }) => key_place) ? savedKeyHint : keyHint}
      >
        {(control) => (
          <div className="row">
            <input {...control} {...bind("key")} type="password" />
            <Button busy={test.isPending} onClick={() => test.mutate(connection)}>
              {test.isPending ? "Testing…" : "Test"}
            </Button>
          </div>
        )}
      </Field>
      <TestResult test={test} />
      <Field
        label="Model"
        hint={setup.model ? "If you choose one, it becomes the default." : "It becomes the default."}
      >
        {(control) => (
          <Suggest
            {...control}
            required={!setup.model}
            placeholder={preset.example ? "Your deployment’s name" : "Pick a model, or type its name"}
            options={usualFirst(listed?.models ?? []).map(suggestionOf)}
            empty={noMatch}
            value={model}
            onChange={pick}
            onFocus={list}
          />
        )}
      </Field>
      {!saved && !save.isSuccess && setup.providers.some(({ name }) => name === connection.name) && (
        <Notice tone="need">Saving replaces the provider named {connection.name}.</Notice>
      )}
      {saved?.headers && connection.base_url !== saved.base_url && (
        <Notice tone="need">Its headers are not sent to a new address, and saving removes them.</Notice>
      )}
      {save.error && (
        <div ref={reveal}>
          <ErrorNotice error={save.error} />
        </div>
      )}
      {actions(
        <Button type="submit" variant="main" busy={save.isPending}>
          {unlisted ? "Save anyway" : "Save"}
        </Button>,
      )}
    </form>
  );
}
