import { pendingDraft } from "../../api/drafts";
import { useDrafts } from "../../api/feed";
import type { Session, Work } from "../../api/types";
import { Card } from "../../ui/Card";
import { Markdown } from "../../ui/Markdown";
import { Pictures } from "../../ui/Pictures";
import type { Scope } from "../changes/scope";
import { isDisputed } from "../goal/controls";
import { ShipmentCard } from "../shipping/Shipment";
import { BudgetCard } from "./BudgetCard";
import { Checks } from "./Checks";
import { Dispute } from "./Dispute";
import { Examination } from "./Examination";
import { Plan } from "./Plan";
import { PutOff } from "./PutOff";
import { Result } from "./Result";
import { SinceYouLeft } from "./SinceYouLeft";
import { Tests } from "./Tests";
import { Warnings } from "./Warnings";
import "./overview.css";

interface Props {
  session: Session;
  work: Work;
  lastVisit?: string;
  onScope: (scope: Scope) => void;
}

export function OverviewTab({ session, work, lastVisit, onScope }: Props) {
  const { goal, plan, queue } = session;
  if (!goal) return null;
  return (
    <div className="overview">
      <div className="stack">
        <Warnings warnings={session.warnings} />
        {goal.phase === "complete" && <Result session={session} goal={goal} />}
        {isDisputed(session) && <Dispute session={session} goal={goal} work={work} />}
        {session.proof.exam && <Examination session={session} exam={session.proof.exam} work={work} />}
        {session.proof.tests.length > 0 && <Tests rows={session.proof.tests} />}
        <Checks session={session} work={work} />
        {session.put_off.length > 0 && <PutOff calls={session.put_off} open={session.questions.map(({ id }) => id)} />}
        <SinceYouLeft session={session} lastVisit={lastVisit} onScope={onScope} />
        <LatestWords session={session} />
        {queue.length > 0 && <QueuedCard queue={queue} />}
      </div>
      <div className="stack">
        {session.shipment && <ShipmentCard shipment={session.shipment} />}
        <Card title="Objective">
          <p className="verbatim">{goal.objective}</p>
        </Card>
        {plan.length > 0 && <Plan plan={plan} />}
        {!session.proof.base && <BudgetCard id={session.session_id} budget={goal.budget} />}
      </div>
    </div>
  );
}

function LatestWords({ session }: { session: Session }) {
  const draft = pendingDraft(useDrafts(session.session_id), session.seq);
  const text = draft?.text || session.text;
  if (session.proof.base) return null;
  if (text ? text === session.summary : !session.running) return null;
  return (
    <Card title="Latest from the agent">
      {text ? <Markdown text={text} growing={draft !== undefined} /> : <p className="dim">Nothing yet in this turn.</p>}
    </Card>
  );
}

function QueuedCard({ queue }: { queue: Session["queue"] }) {
  return (
    <Card title="Queued">
      {queue.map(({ id, text, wait, images }) => (
        <div key={id} className="entry">
          <small>{wait ? "After this turn" : "At the agent’s next step"}</small>
          <p className="verbatim">{text}</p>
          <Pictures hashes={images?.map(({ hash }) => hash ?? "")} />
        </div>
      ))}
    </Card>
  );
}
