import { useId } from "react";
import { api } from "../api/client";
import { useSettingsAction } from "../api/queries";
import type { Setup } from "../api/types";
import { Card } from "../ui/Card";
import { ErrorNotice } from "../ui/Notice";

export function SuggestionsCard({ setup }: { setup: Setup }) {
  const hint = useId();
  const save = useSettingsAction(api.setDefaults);
  return (
    <Card title="Suggestions">
      <label className="choice">
        <input
          type="checkbox"
          aria-label="Suggest my next message"
          aria-describedby={hint}
          checked={save.isPending ? save.variables.suggestions : setup.suggestions}
          onChange={({ target }) => save.mutate({ suggestions: target.checked })}
        />
        Suggest my next message
        <small id={hint}>
          After an answer, one line appears in the empty message box. Tab takes it, and it is never sent for you. Each
          costs one more request.
        </small>
      </label>
      <ErrorNotice error={save.error} />
    </Card>
  );
}
