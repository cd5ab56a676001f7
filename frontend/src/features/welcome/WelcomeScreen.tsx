import { useState } from "react";
import type { Setup } from "../../api/types";
import { Button } from "../../ui/Button";
import { Card } from "../../ui/Card";
import { Notice } from "../../ui/Notice";
import { Page } from "../../ui/Page";
import { hrefOf } from "../../ui/route";
import { KeyPlace } from "../models/KeyPlace";
import { ProviderForm } from "../models/ProviderForm";
import { AgentOffers } from "./AgentOffers";
import { DemoOffer } from "./DemoOffer";
import "./welcome.css";

export function WelcomeScreen({ setup, folder, onDone }: { setup: Setup; folder?: string; onDone: () => void }) {
  const [savedName, setSavedName] = useState<string>();
  const saved = setup.providers.find(({ name }) => name === savedName);
  return (
    <Page title="Welcome to Belay">
      <p className="welcome-lead">
        Give Belay a goal in your repository, and its coding agent works until the checks that you chose pass.
      </p>
      <DemoOffer />
      {folder && !saved && (
        <Notice tone="dim">
          Connect a model, and then you can start a goal in <code>{folder}</code>
        </Notice>
      )}
      {!saved && <AgentOffers onChosen={onDone} />}
      <Card title="Connect a model">
        {saved ? (
          <>
            <Notice tone="ok" title="Saved.">
              <KeyPlace setup={setup} account={saved.accounts[0]} />
            </Notice>
            <div className="welcome-actions">
              <Button variant="main" autoFocus onClick={onDone}>
                Continue
              </Button>
            </div>
          </>
        ) : (
          <ProviderForm
            setup={setup}
            onSaved={setSavedName}
            actions={(save) => <div className="welcome-actions">{save}</div>}
          />
        )}
      </Card>
      {!saved && (
        <small>
          Any outside agent, such as Claude Code or Codex, can do the work:{" "}
          <a href={hrefOf({ screen: "settings", section: "models" })}>make it the default model</a>.
        </small>
      )}
    </Page>
  );
}
