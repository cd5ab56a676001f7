import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../../api/client";
import { withoutCommands } from "../../api/error";
import { refreshSchedules } from "../../api/schedules";
import type { Schedule } from "../../api/types";
import { Button } from "../../ui/Button";
import { Card } from "../../ui/Card";
import { Confirm } from "../../ui/Confirm";
import { Facts } from "../../ui/Facts";
import { Notice } from "../../ui/Notice";
import { navigate, openBacklog, openSession } from "../../ui/route";
import { Mark, statuses } from "../../ui/status";
import { TextWithCode } from "../../ui/TextWithCode";
import { Runs } from "./Runs";
import { dayAndTime, fromNow } from "./times";

export function ScheduleCard({ schedule, now }: { schedule: Schedule; now: number }) {
  const { id, title, task, paused, regressed, runs } = schedule;
  const [removing, setRemoving] = useState(false);
  const act = useMutation({
    mutationFn: (operation: (id: string) => Promise<unknown>) => operation(id),
    onSettled: refreshSchedules,
  });
  const kind = task.verify ? "Checks of a finished goal" : task.backlog ? "Backlog" : task.goal ? "Goal" : "Message";
  const actions = (
    <div className="row schedule-actions">
      <Button busy={act.isPending} onClick={() => act.mutate(api.runSchedule)}>
        Run now
      </Button>
      {task.backlog && <Button onClick={() => openBacklog(schedule.workspace.path)}>Open backlog</Button>}
      {(paused || schedule.next) && !schedule.lapsed && (
        <Button busy={act.isPending} onClick={() => act.mutate(paused ? api.resumeSchedule : api.pauseSchedule)}>
          {paused ? "Resume" : "Pause"}
        </Button>
      )}
      <Button onClick={() => navigate({ screen: "schedules", editing: id })}>Edit</Button>
      <Button variant="quiet" onClick={() => setRemoving(true)}>
        Remove
      </Button>
    </div>
  );
  const openGoal = <Button onClick={() => openSession({ session_id: task.verify ?? "" })}>Open the goal</Button>;
  return (
    <Card title={title} aside={actions}>
      <div>
        <p className="dim" title={schedule.workspace.path}>
          {[kind, schedule.workspace.name, schedule.when].join(" · ")}
        </p>
        <NextRun schedule={schedule} now={now} />
      </div>
      <TaskFacts schedule={schedule} />
      {schedule.problem && (
        <Notice tone="need" title="Its next run will fail.">
          {withoutCommands(schedule.problem)}
        </Notice>
      )}
      {regressed && (
        <Notice tone="bad" title="No longer passing." actions={runs[0]?.session_id && openGoal}>
          <TextWithCode text={regressed} />
        </Notice>
      )}
      {/* A start that failed is in the history, with the same words. */}
      {act.error && act.error.message !== runs[0]?.detail && (
        <Notice tone="bad" actions={<Button onClick={act.reset}>Dismiss</Button>}>
          {act.error.message}
        </Notice>
      )}
      <Runs runs={runs} now={now} said={regressed} />
      {removing && (
        <Confirm
          title="Remove this schedule?"
          action="Remove schedule"
          run={() => api.removeSchedule(id).then(refreshSchedules)}
          onClose={() => setRemoving(false)}
        >
          “{title}” will not run again, and its list of runs is deleted. Its sessions stay, and one that is running goes
          on.
        </Confirm>
      )}
    </Card>
  );
}

function NextRun({ schedule: { paused, next, lapsed }, now }: { schedule: Schedule; now: number }) {
  if (lapsed) return <p className="need">Its time passed while it was paused. Run it now, or edit its time.</p>;
  if (paused) return <Mark look={statuses.paused} />;
  if (!next) return <p className="dim">No more runs are planned.</p>;
  return (
    <p>
      Next run: {dayAndTime(next, now)} <span className="dim">({fromNow(next, now)})</span>
    </p>
  );
}

/** What the title leaves out. */
function TaskFacts({ schedule: { title, task } }: { schedule: Schedule }) {
  const text = task.goal?.objective ?? task.message;
  const facts = [
    { label: task.goal ? "Objective" : "Message", value: text === title ? undefined : text },
    { label: "Checks", value: task.goal?.checks?.join("\n"), literal: true },
    { label: "Model", value: task.model },
  ];
  return facts.some(({ value }) => value) && <Facts facts={facts} />;
}
