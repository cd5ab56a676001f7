import { Autocomplete } from "@base-ui/react/autocomplete";
import type { ComponentProps } from "react";
import { literal } from "./Field";
import "./popup.css";

export interface Suggestion {
  value: string;
  /** Shown beside the value, and searched with it. */
  note?: string;
}

export interface SuggestProps extends Omit<ComponentProps<"input">, "value" | "onChange"> {
  value: string;
  onChange: (value: string) => void;
  options: Suggestion[];
  /** Shown while no option matches. */
  empty: string;
}

/** A text input that filters a list of options, and also takes what is not among them. */
export function Suggest({ value, onChange, options, empty, ...input }: SuggestProps) {
  const notes = new Map(options.map(({ value, note }) => [value, note]));
  const matches = (option: string, query: string) =>
    `${option} ${notes.get(option) ?? ""}`.toLowerCase().includes(query.trim().toLowerCase());
  // Once an option is chosen, the list is for choosing another.
  const filter = notes.has(value) ? null : matches;
  return (
    <Autocomplete.Root
      items={[...notes.keys()]}
      filter={filter}
      value={value}
      onValueChange={onChange}
      openOnInputClick
    >
      <Autocomplete.Input className="input" {...literal} {...input} />
      <Autocomplete.Portal>
        <Autocomplete.Positioner sideOffset={4} align="start">
          <Autocomplete.Popup className="popup popup-wide">
            <Autocomplete.Empty>
              <p className="popup-item dim">{empty}</p>
            </Autocomplete.Empty>
            <Autocomplete.List>
              {(option: string) => (
                <Autocomplete.Item key={option} value={option} className="popup-item">
                  {option} <small>{notes.get(option)}</small>
                </Autocomplete.Item>
              )}
            </Autocomplete.List>
          </Autocomplete.Popup>
        </Autocomplete.Positioner>
      </Autocomplete.Portal>
    </Autocomplete.Root>
  );
}
