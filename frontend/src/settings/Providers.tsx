import { useState } from "react";
import type { Provider, Setup } from "../api/types";
import { Button } from "../ui/Button";
import { Card } from "../ui/Card";
import { Dialog, DialogActions } from "../ui/Dialog";
import { KeyPlace } from "./KeyPlace";
import { ProviderForm } from "./ProviderForm";

export function Providers({ setup }: { setup: Setup }) {
  const [form, setForm] = useState<{ saved?: Provider }>();
  const close = () => setForm(undefined);
  return (
    <Card title="Providers" aside={<Button onClick={() => setForm({})}>Add a provider</Button>}>
      {setup.providers.length === 0 && (
        <p className="dim">
          {setup.has_provider
            ? "Belay uses the provider named in its environment until you add one."
            : "None yet. Belay needs one to work with a real model."}
        </p>
      )}
      {setup.providers.map((provider) => (
        <div key={provider.name} className="row provider">
          <div className="grow">
            <p>
              <b>{provider.name}</b> <span className="dim">{provider.base_url}</span>
            </p>
            <small>
              <KeyPlace setup={setup} provider={provider} />
            </small>
          </div>
          <Button aria-label={`Change ${provider.name}`} onClick={() => setForm({ saved: provider })}>
            Change
          </Button>
        </div>
      ))}
      {form && (
        <Dialog title={form.saved ? `Change ${form.saved.name}` : "Add a provider"} onClose={close}>
          <ProviderForm
            setup={setup}
            saved={form.saved}
            onSaved={close}
            actions={(save) => <DialogActions>{save}</DialogActions>}
          />
        </Dialog>
      )}
    </Card>
  );
}
