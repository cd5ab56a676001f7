import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type KeyboardEvent, useEffect, useId, useRef, useState } from "react";
import { api } from "../../api/client";
import type { Command } from "./commands";
import type { Token } from "./token";

interface Option {
  value: string;
  note?: string;
}

/** Whose files are offered. */
export type Where = { session: string } | { folder: string };

export type Completion = ReturnType<typeof useCompletion>;

/** The choices for the token at the caret, and the keys that move among them. */
export function useCompletion(
  where: Where,
  token: Token | undefined,
  commands: Command[],
  take: (value: string) => void,
) {
  const listId = useId();
  const place = token && `${token.start}${token.sign}${token.query}`;
  const [moved, setMoved] = useState({ place, to: 0, dismissed: false });
  const { to, dismissed } = moved.place === place ? moved : { to: 0, dismissed: false };
  const files = useQuery({
    queryKey: ["files", where, token?.query],
    queryFn: () =>
      "session" in where
        ? api.findFiles(where.session, token?.query ?? "")
        : api.findFilesIn(where.folder, token?.query ?? ""),
    enabled: token?.sign === "@",
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const options: Option[] =
    token?.sign === "@"
      ? (files.data?.paths ?? []).map((value) => ({ value }))
      : commands
          .filter(({ name }) => name.toLowerCase().includes(token?.query.toLowerCase() ?? ""))
          .map(({ name, description }) => ({ value: name, note: description }));
  const open = token !== undefined && !dismissed && (token.sign === "@" || options.length > 0);
  const active = Math.min(to, options.length - 1);
  const waiting = token?.sign === "@" && (files.isPending || files.isPlaceholderData);

  const placeNow = useRef(place);
  useEffect(() => {
    placeNow.current = place;
  }, [place]);

  /** For a key that came before the list did. It is dropped if more is typed meanwhile. */
  const takeWhenListed = async () => {
    const { data } = await files.refetch({ cancelRefetch: false });
    const best = data?.paths[0];
    if (best && placeNow.current === place) take(best);
  };

  /** Returns whether the list handled the key. */
  const onKey = ({ key, shiftKey }: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    const value = options[active]?.value;
    const chooses = !shiftKey && (key === "Enter" || key === "Tab");
    if (!open) return false;
    if (key === "Escape") setMoved({ place, to, dismissed: true });
    else if (step && value) setMoved({ place, to: (active + step + options.length) % options.length, dismissed });
    else if (chooses && waiting) void takeWhenListed();
    else if (chooses && value && !(key === "Enter" && value === token.query)) take(value);
    else return false;
    return true;
  };
  const empty = files.error?.message ?? (waiting ? "Looking…" : "No file matches.");
  return { open, listId, sign: token?.sign, options, active, empty, take, onKey };
}
