import type { Setup } from "../api/types";
import { Switch } from "../settings/Switch";
import { Card } from "../ui/Card";

export function SuggestionsCard({ setup }: { setup: Setup }) {
  return (
    <Card title="Suggestions">
      <Switch name="suggestions" on={setup.suggestions} label="Suggest my next message">
        After an answer, one line appears in the empty message box. Tab takes it, and it is never sent for you. Each
        costs one more request.
      </Switch>
    </Card>
  );
}
