import { type KeyboardEvent, useEffect, useLayoutEffect, useRef } from "react";
import type { BacklogItem } from "../../api/types";
import { type Action, actions, actionsOn, firstAction, keyName } from "./actions";

interface Handlers {
  onAct: (action: Action, item: BacklogItem) => void;
  /** What the keys that concern no one goal do. */
  general: Record<string, (() => void) | undefined>;
}

/** The props of an element whose goals are worked through by single keys. It takes the focus whenever that is lost. */
export function useListKeys(items: BacklogItem[], covered: boolean, { onAct, general }: Handlers) {
  const ref = useRef<HTMLDivElement>(null);
  const last = useRef<{ id?: string; place: number }>({ place: 0 });
  const rows = () => [...(ref.current?.querySelectorAll<HTMLElement>("[data-goal]") ?? [])];
  const placeOf = (target: EventTarget) => rows().findIndex((row) => row.contains(target as Node));

  useEffect(() => ref.current?.focus(), []);
  // A row that is moved or removed drops the focus, and so does a dialog that was opened from another.
  useLayoutEffect(() => {
    if (covered || document.activeElement !== document.body) return;
    const { id, place } = last.current;
    const row = rows().find(({ dataset }) => dataset.goal === id) ?? rows()[Math.min(place, items.length - 1)];
    // A dialog that has just closed gives the focus to some earlier element, in a microtask that this must follow.
    queueMicrotask(() => (id && row ? row : ref.current)?.focus({ preventScroll: true }));
  });

  const commandFor = (key: string, target: EventTarget) => {
    const place = placeOf(target);
    if (key === "J" || key === "K") return () => rows()[Math.max(0, place + (key === "J" ? 1 : -1))]?.focus();
    const item = items[place];
    const isOnRow = target === rows()[place];
    const action =
      item && (key === "ENTER" && isOnRow ? firstAction(item) : actionsOn(item).find((a) => actions[a].key === key));
    return item && action ? () => onAct(action, item) : general[key];
  };
  return {
    ref,
    tabIndex: -1,
    onFocus({ target }: { target: EventTarget }) {
      const place = placeOf(target);
      if (place >= 0) last.current = { id: items[place]?.id, place };
    },
    onKeyDown(event: KeyboardEvent) {
      // React passes on a menu's keys too, though it is drawn elsewhere.
      const isOurs = event.currentTarget.contains(event.target as Node) && !event.defaultPrevented;
      if (!isOurs || event.ctrlKey || event.metaKey || event.altKey) return;
      const command = commandFor(keyName(event), event.target);
      if (!command) return;
      event.preventDefault();
      command();
    },
  };
}
