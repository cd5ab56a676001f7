import type { Detail } from "./types";

/** A refusal from the backend. Its message is written for the user. */
export class ApiError extends Error {
  readonly code: Detail["code"];

  constructor(detail: Detail) {
    super(detail.message);
    this.code = detail.code;
  }
}

export function hasCode(error: Error | null, code: Detail["code"]): boolean {
  return error instanceof ApiError && error.code === code;
}
