import { useQuery } from "@tanstack/react-query";
import { api } from "../../api/client";
import { sinceQuery } from "../../api/context";
import { useSessionAction } from "../../api/queries";
import type { Item, Session } from "../../api/types";
import { Button } from "../../ui/Button";
import { compact } from "../../ui/format";
import { ErrorNotice } from "../../ui/Notice";

function outcomeOf(items: Item[], running: boolean): string | undefined {
  const compacted = items.find(({ summary }) => summary);
  if (compacted) return `${compacted.text}.`;
  if (running) return "Compacting before the next step…";
  return items.findLast(({ kind }) => kind === "context" || kind === "problem")?.text;
}

export function Compaction({ session, limit }: { session: Session; limit: number }) {
  const id = session.session_id;
  const ask = useSessionAction(id, (_position: number) => api.compactSession(id));
  const { data: since } = useQuery(sinceQuery(id, ask.isSuccess ? ask.variables : undefined));
  return (
    <>
      <div className="row">
        <small className="grow">
          At <b>{compact(limit)}</b> tokens, a summary takes the place of the earlier conversation. Activity keeps all
          of it.
        </small>
        {!session.worktree?.removed && (
          <Button busy={ask.isPending} onClick={() => ask.mutate(session.seq)}>
            Compact now
          </Button>
        )}
      </div>
      {since && <p role="status">{outcomeOf(since, session.running)}</p>}
      <ErrorNotice error={ask.error} />
    </>
  );
}
