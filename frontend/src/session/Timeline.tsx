import type { Round } from "../api/types";
import { plural } from "../ui/format";
import { useWidth } from "../ui/hooks";
import { type Bar, layOut } from "./bars";

const endings: Record<Bar["kind"], string> = {
  worked: "",
  unused: "",
  now: ", in progress",
  refused: ", “done” was refused",
  completed: ", completed the goal",
};

const describe = (bar: Bar) => `Round ${bar.number}: ${plural(bar.steps, "step")}${endings[bar.kind]}`;

export function Timeline({ rounds, limit, working }: { rounds: Round[]; limit: number; working: boolean }) {
  const [width, ref] = useWidth();
  const { bars, pitch } = layOut(rounds, limit, working, width);
  const summary = [
    `${rounds.length} of ${limit} rounds used`,
    ...bars.filter((bar) => endings[bar.kind]).map(describe),
  ];
  return (
    <div ref={ref} className="timeline" role="img" aria-label={summary.join(". ")}>
      {bars.map((bar, index) => (
        <div
          key={bar.number}
          className="timeline-round"
          style={{ width: pitch }}
          title={bar.kind === "unused" ? undefined : describe(bar)}
        >
          <i data-kind={bar.kind} style={{ height: bar.kind === "unused" ? 3 : 7 + 19 * bar.height }} />
          {bar.label && <span data-at-end={width - index * pitch < 40 || undefined}>{bar.label}</span>}
        </div>
      ))}
    </div>
  );
}
