import { type ChangeEvent, type RefObject, type SyntheticEvent, useState } from "react";
import { flushSync } from "react-dom";
import type { Command } from "./commands";
import { complete, tokenAt } from "./token";
import { useCompletion, type Where } from "./useCompletion";

interface Options {
  box: RefObject<HTMLTextAreaElement | null>;
  text: string;
  setText: (text: string) => void;
  where: Where;
  commands: Command[];
}

/** Completes @files and /commands in a text area, which takes `props`. */
export function useTextBox({ box, text, setText, where, commands }: Options) {
  const [caret, setCaret] = useState<number>();
  const token = caret === undefined ? undefined : tokenAt(text, Math.min(caret, text.length));
  const completion = useCompletion(where, token, commands, (choice) => {
    if (!token) return;
    const next = complete(text, token, choice);
    flushSync(() => setText(next.text));
    box.current?.setSelectionRange(next.caret, next.caret);
    setCaret(next.caret);
  });
  const listed = completion.open && completion.options.length > 0;
  const props = {
    ref: box,
    value: text,
    "aria-autocomplete": "list" as const,
    "aria-controls": listed ? completion.listId : undefined,
    "aria-activedescendant": listed ? `${completion.listId}-${completion.active}` : undefined,
    onChange({ target }: ChangeEvent<HTMLTextAreaElement>) {
      setText(target.value);
      setCaret(target.selectionEnd);
    },
    onSelect: ({ currentTarget }: SyntheticEvent<HTMLTextAreaElement>) => setCaret(currentTarget.selectionEnd),
    onBlur: () => setCaret(undefined),
  };
  return { completion, props };
}
