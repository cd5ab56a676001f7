import type { Detail } from "./types";

/** Leaves out the sentences that send the user to one of Belay's commands, for which the window has controls. */
export function withoutCommands(text: string): string {
  const sentences = text.split(/(?<=[.?]\s)(?=[A-Z`])/);
  const kept = sentences.filter((sentence, index) => index === 0 || !sentence.includes("`belay "));
  return kept.join("").trimEnd();
}

/** A refusal from the backend. Its message is written for the user. */
export class ApiError extends Error {
  readonly code: Detail["code"];
  /** An instruction file. Ignoring it gets round the error. */
  readonly file?: string;
  /** What is wrong with each field of an answer to a form. */
  readonly fields?: Detail["fields"];

  constructor(detail: Detail) {
    super(withoutCommands(detail.plain ?? detail.message));
    this.code = detail.code;
    this.file = detail.file;
    this.fields = detail.fields;
  }
}

export function hasCode(error: Error | null, code: Detail["code"]): boolean {
  return error instanceof ApiError && error.code === code;
}
