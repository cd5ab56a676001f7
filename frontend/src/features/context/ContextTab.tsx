import type { Session } from "../../api/types";
import { CheckpointsCard } from "../checkpoints/CheckpointsCard";
import { SetupCard } from "../extensions/SetupCard";
import { MemoryCard } from "../memory/MemoryCard";
import { FoldersCard } from "./FoldersCard";
import { InstructionsCard } from "./InstructionsCard";
import { SizesCard } from "./SizesCard";
import "./context.css";

export function ContextTab({ session }: { session: Session }) {
  return (
    <div className="context">
      <div className="stack">
        {!session.outside && <SizesCard session={session} />}
        <InstructionsCard session={session} />
        <FoldersCard session={session} />
        <SetupCard project={session.project} />
      </div>
      <div className="stack">
        <MemoryCard project={session.project} />
        <CheckpointsCard session={session} />
      </div>
    </div>
  );
}
