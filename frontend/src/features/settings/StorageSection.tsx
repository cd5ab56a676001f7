import { StorageCard } from "../checkpoints/StorageCard";
import { WorktreesCard } from "../shipping/WorktreesCard";

export function StorageSection() {
  return (
    <>
      <StorageCard />
      <WorktreesCard />
    </>
  );
}
