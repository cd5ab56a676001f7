import type { InstructionSource as Source } from "../../api/types";

/** One file can be imported into several folders. */
export const keyOf = ({ scope, path }: Source) => `${scope}\0${path}`;

export const describeScope = ({ scope, paths }: Source) =>
  paths?.join(", ") ?? (scope === "." ? "everything" : `${scope}/`);

/** Whether the model has been given the file's text, or why it will not be. */
export function stateOf(source: Source): string {
  const { same_as, links_to, path, sent, sent_in_round } = source;
  if (same_as === path) return "imported above";
  if (same_as) return links_to ? `link to ${links_to}` : `copy of ${same_as}`;
  if (!sent) return "not needed yet";
  return sent_in_round ? `sent in round ${sent_in_round}` : "sent";
}

/** What else is worth knowing about where its text came from. */
export function remarksOn({ same_as, links_to, imported_by, redacted }: Source): string[] {
  return [
    imported_by && `imported by ${imported_by}`,
    links_to && !same_as && `link to ${links_to}`,
    redacted && "secrets redacted",
  ].filter((remark) => typeof remark === "string");
}

/** The files whose text applies to the target, the one that wins first. */
export function strongestFirst(sources: Source[]): Source[] {
  return sources.filter(({ applies, same_as }) => applies && !same_as).sort((a, b) => b.precedence - a.precedence);
}
