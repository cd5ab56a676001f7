import { useState } from "react";
import type { Provider, Setup } from "../../api/types";
import { Button } from "../../ui/Button";
import { Card } from "../../ui/Card";
import { Dialog, DialogActions } from "../../ui/Dialog";
import { usesAgents } from "./agents";
import { ProviderEntry } from "./ProviderEntry";
import { ProviderForm } from "./ProviderForm";

export function Providers({ setup }: { setup: Setup }) {
  const [form, setForm] = useState<{ saved?: Provider }>();
  const close = () => setForm(undefined);
  return (
    <Card title="Providers" aside={<Button onClick={() => setForm({})}>Add a provider</Button>}>
      {setup.providers.length === 0 && (
        <p className="dim">
          {setup.has_provider && !usesAgents(setup, setup.model)
            ? "Belay uses the provider named in its environment until you add one."
            : "None yet. Belay needs one, or an outside agent, to work with a real model."}
        </p>
      )}
      {setup.providers.map((provider) => (
        <ProviderEntry
          key={provider.name + provider.base_url}
          setup={setup}
          provider={provider}
          onChange={() => setForm({ saved: provider })}
        />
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
