import type { Summary } from "../../api/types";
import { when } from "../../ui/format";

/** A few words on where a session stands. The backend does not know the locale, so a time is written here. */
export function detailOf({ detail, wait }: Pick<Summary, "detail" | "wait">): string {
  if (!wait || wait.job) return detail;
  const time = when(wait.until, Date.now());
  return wait.cause ? `model unavailable, back ${time}` : `waiting until ${time.replace(/^(at|on) /, "")}`;
}
