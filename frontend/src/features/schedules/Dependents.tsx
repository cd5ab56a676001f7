import { useQuery } from "@tanstack/react-query";
import { schedulesQuery } from "../../api/schedules";
import type { ScheduleTask } from "../../api/types";

/** Warns, in a dialog that removes something, of the schedules that need it. */
export function Dependents({ needs }: { needs: (task: ScheduleTask) => boolean }) {
  const { data } = useQuery(schedulesQuery);
  const titles = data?.schedules.filter(({ task }) => needs(task)).map(({ title }) => `“${title}”`) ?? [];
  return titles.length > 0 && <b> These schedules need it, and will fail: {titles.join(", ")}.</b>;
}
