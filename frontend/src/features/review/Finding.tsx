import { CircleAlert, Info, TriangleAlert } from "lucide-react";
import { type Look, Mark } from "../../ui/status";
import type { FindingChoice } from "./useReview";
import "./review.css";

const looks: Record<FindingChoice["severity"], Look> = {
  high: { word: "High", tone: "bad", icon: CircleAlert },
  medium: { word: "Medium", tone: "need", icon: TriangleAlert },
  low: { word: "Low", tone: "dim", icon: Info },
};

/** `placed` says that it stands under its line. */
export function Finding({ finding, placed = false }: { finding: FindingChoice; placed?: boolean }) {
  const { path, line, severity, title, detail, handled, chosen, toggle } = finding;
  return (
    <div className={placed ? "review-finding comment" : "review-finding"}>
      <label className="row">
        <input type="checkbox" checked={chosen} onChange={toggle} />
        <Mark look={looks[severity]} />
        <b className="grow">{title}</b>
        {handled && <span className="pill dim">Given to the agent</span>}
        {!placed && <code className="dim">{line ? `${path}:${line}` : path}</code>}
      </label>
      {detail && <p className="verbatim">{detail}</p>}
    </div>
  );
}
