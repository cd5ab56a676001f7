import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../../api/client";
import { showSettings } from "../../api/queries";
import type { Provider, Setup } from "../../api/types";
import { Button } from "../../ui/Button";
import { Confirm } from "../../ui/Confirm";
import { AccountDialog } from "./AccountDialog";
import { Accounts } from "./Accounts";
import { KeyPlace } from "./KeyPlace";
import { TestResult } from "./TestResult";
import { wires } from "./WireField";

export function ProviderEntry({
  setup,
  provider,
  onChange,
}: {
  setup: Setup;
  provider: Provider;
  onChange: () => void;
}) {
  const { name, accounts } = provider;
  const [dialog, setDialog] = useState<"account" | "remove">();
  const close = () => setDialog(undefined);
  const test = useMutation({ mutationFn: () => api.listModels({ name }) });
  // What follows may change the key or the address, and the last test would then say nothing of them.
  const afresh = (act: () => void) => () => {
    test.reset();
    act();
  };
  return (
    <section className="entry" aria-label={name}>
      <div className="row">
        <h3 className="grow">{name}</h3>
        <Button aria-label={`Test ${name}`} busy={test.isPending} onClick={() => test.mutate()}>
          {test.isPending ? "Testing…" : "Test"}
        </Button>
        <Button aria-label={`Change ${name}`} onClick={afresh(onChange)}>
          Change
        </Button>
        <Button aria-label={`Add an account to ${name}`} onClick={afresh(() => setDialog("account"))}>
          Add an account
        </Button>
        <Button aria-label={`Remove ${name}`} onClick={() => setDialog("remove")}>
          Remove
        </Button>
      </div>
      <div>
        <small>
          {provider.base_url} · {wires[provider.wire]}
        </small>
        {provider.headers && <small>Adds the headers {provider.headers.join(", ")}.</small>}
        {provider.body && <small>Adds the fields {provider.body.join(", ")}.</small>}
        {accounts.length === 1 && (
          <small>
            <KeyPlace setup={setup} account={accounts[0]} />
          </small>
        )}
      </div>
      <TestResult test={test} />
      {accounts.length > 1 && <Accounts setup={setup} provider={provider} />}
      {dialog === "account" && <AccountDialog provider={provider} onClose={close} />}
      {dialog === "remove" && (
        <Confirm
          title={`Remove ${name}?`}
          action="Remove"
          run={() => api.removeProvider(name).then(showSettings)}
          onClose={close}
        >
          Belay forgets its address, its keys and what you set for its models. Sessions that use it will need another
          model.
        </Confirm>
      )}
    </section>
  );
}
