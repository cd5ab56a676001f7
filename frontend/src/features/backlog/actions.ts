import type { BacklogItem } from "../../api/types";

export type Action = BacklogItem["actions"][number] | "open" | "up" | "down";

/** In the order of a goal's menu. */
export const actions: Record<Action, { label: string; key: string }> = {
  review: { label: "Review", key: "R" },
  open: { label: "Open session", key: "O" },
  ship: { label: "Ship", key: "S" },
  send_back: { label: "Send back", key: "B" },
  edit: { label: "Edit", key: "E" },
  up: { label: "Move up", key: "Shift K" },
  down: { label: "Move down", key: "Shift J" },
  remove: { label: "Remove", key: "X" },
  discard: { label: "Discard", key: "D" },
};

export function actionsOn(item: BacklogItem): Action[] {
  const possible: Action[] = [...item.actions, "up", "down"];
  if (item.session_id) possible.push("open");
  return (Object.keys(actions) as Action[]).filter((action) => possible.includes(action));
}

/** What Enter does: a result is there to be reviewed, and all else is dealt with in its session. */
export function firstAction(item: BacklogItem): Action | undefined {
  const wanted: Action[] = item.status === "complete" ? ["review"] : ["open", "edit"];
  return wanted.find((action) => actionsOn(item).includes(action));
}

type Press = Pick<KeyboardEvent, "key" | "code" | "shiftKey">;

/** A press as `actions` names it. The arrows are J and K, and a layout with no Latin letters goes by the keys' places. */
export function keyName({ key, code, shiftKey }: Press): string {
  const letter = /^[ -~]+$/.test(key) ? key : code.replace("Key", "");
  const name = { ArrowDown: "J", ArrowUp: "K", Delete: "X" }[key] ?? letter.toUpperCase();
  return shiftKey ? `Shift ${name}` : name;
}
