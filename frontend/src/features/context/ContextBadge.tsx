import { useQuery } from "@tanstack/react-query";
import { instructionsQuery, rescanQuery } from "../../api/context";
import type { Session } from "../../api/types";
import { StatusShape } from "../../ui/status";

/** Warns of instructions that need the user. Being on screen with every tab, it also keeps them loaded. */
export function ContextBadge({ session }: { session: Session }) {
  const { data } = useQuery(instructionsQuery(session));
  useQuery(rescanQuery(session));
  if (session.worktree?.removed) return null; // its instructions went with it, and no more work needs them
  if (!data?.problem && (!data?.stale || data.kept)) return null;
  const words = data.problem ? "instructions cannot be loaded" : "instructions changed";
  return (
    <span className="row" role="img" aria-label={`(${words})`} title={`The ${words}`}>
      <StatusShape status="needs_you" />
    </span>
  );
}
