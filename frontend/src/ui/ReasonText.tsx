import { withoutCommands } from "../api/error";
import type { Reason } from "../api/types";
import { TextWithCode } from "./TextWithCode";

/** The agent's own reasons, and a hook's, are shown as they are. */
export function ReasonText({ reason: { code, message } }: { reason: Reason }) {
  if (code === "model_reported" || code === "hook") return message;
  return <TextWithCode text={withoutCommands(message)} />;
}
