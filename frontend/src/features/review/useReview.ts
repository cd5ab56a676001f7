import { useQuery } from "@tanstack/react-query";
import { refresh } from "../../api/cache";
import { api } from "../../api/client";
import { updatedByFeed } from "../../api/queries";
import type { Review, ReviewFinding, Session } from "../../api/types";
import { useOnChange } from "../../ui/hooks";
import { useStoredState } from "../../ui/useStoredState";

/** A finding, and whether it is to be part of the goal. */
export interface FindingChoice extends ReviewFinding {
  number: number;
  /** The agent has been given it. */
  handled: boolean;
  chosen: boolean;
  toggle: () => void;
}

/** A session's latest review. It is judged anew whenever another snapshot is taken or shown. */
export function useReview({ session_id, reviewed, running, subagents, files }: Session, shown?: string) {
  const queryKey = ["review", session_id];
  const query = useQuery({
    ...updatedByFeed,
    queryKey,
    queryFn: () => api.getReview(session_id),
    enabled: reviewed,
    gcTime: 0,
  });
  useOnChange([shown, files.snapshot, running, ...subagents.map(({ id }) => id)].join(), () => refresh(queryKey));
  return {
    review: query.data,
    error: query.error,
    choices: useChoices(session_id, query.data),
    again: () => refresh(queryKey),
  };
}

function useChoices(id: string, review?: Review): FindingChoice[] {
  const [toggled, update] = useStoredState<string[]>(`findings:${id}`, []);
  return (review?.findings ?? []).map((finding, index) => {
    const handled = review?.handled.includes(index + 1) ?? false;
    // The key is not the finding's number, which changes while reviewers are still reporting.
    const key = JSON.stringify([review?.seq, handled, finding.path, finding.line, finding.title]);
    const isToggled = toggled.includes(key);
    const toggle = () => update((old) => (isToggled ? old.filter((other) => other !== key) : [...old, key]));
    return { ...finding, number: index + 1, handled, chosen: handled === isToggled, toggle };
  });
}
