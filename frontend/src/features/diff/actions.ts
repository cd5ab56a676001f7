import type { Reversion } from "../../api/types";
import type { FindingChoice } from "../review/useReview";

/** What the user can do with a diff besides reading it. */
export interface Actions {
  /** Where comments go. */
  session: string;
  /** Absent unless the later side is the folder as it is now. */
  revert?: (what: Reversion) => void;
  /** Where its files are. Absent once its worktree has been removed. */
  folder?: string;
  busy: boolean;
  findings: FindingChoice[];
}
