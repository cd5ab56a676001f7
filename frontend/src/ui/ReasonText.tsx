import type { Reason } from "../api/types";
import { Ticked } from "./Ticked";

/** The agent's own reasons are shown as they are. */
export function ReasonText({ reason: { code, message } }: { reason: Reason }) {
  if (code === "model_reported") return message;
  return <Ticked text={message} />;
}
