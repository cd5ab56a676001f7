import type { Reason } from "../api/types";

/** Belay's reasons put commands between backticks. The agent's own are shown as they are. */
export function ReasonText({ reason: { code, message } }: { reason: Reason }) {
  if (code === "model_reported") return message;
  // biome-ignore lint/suspicious/noArrayIndexKey: the parts of a sentence never move
  return message.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}
