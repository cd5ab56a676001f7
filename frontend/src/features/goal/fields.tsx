import type { KeyboardEvent } from "react";
import { Field } from "../../ui/Field";
import type { Terms } from "./terms";

interface Props {
  terms: Terms;
  onChange: (terms: Terms) => void;
}

export const wording = {
  goal: { label: "Objective", placeholder: "What should be true when the work is done?" },
  chat: { label: "Message", placeholder: "Ask about the code, or ask for a change" },
};

export function submitOnModifiedEnter(event: KeyboardEvent<HTMLTextAreaElement>) {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.currentTarget.form?.querySelector<HTMLElement>("[type=submit]")?.click();
  }
}

interface ObjectiveProps extends Props {
  chat?: boolean;
  error?: string;
}

export function ObjectiveField({ terms, onChange, chat, error }: ObjectiveProps) {
  const { label, placeholder } = wording[chat ? "chat" : "goal"];
  return (
    <Field label={label} error={error}>
      {(control) => (
        <textarea
          {...control}
          className="input"
          rows={Math.min(12, Math.max(4, terms.objective.split("\n").length))}
          placeholder={placeholder}
          value={terms.objective}
          onChange={(event) => onChange({ ...terms, objective: event.target.value })}
          onKeyDown={submitOnModifiedEnter}
        />
      )}
    </Field>
  );
}
