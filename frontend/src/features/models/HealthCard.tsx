import { useQuery } from "@tanstack/react-query";
import { Check, CircleDashed, Clock, RefreshCw, TriangleAlert } from "lucide-react";
import { healthQuery } from "../../api/models";
import type { MemberHealth } from "../../api/types";
import { Card } from "../../ui/Card";
import { compact, countdown, secondsUntil } from "../../ui/format";
import { useNow } from "../../ui/hooks";
import { ErrorNotice, Notice } from "../../ui/Notice";
import { type Look, Mark } from "../../ui/status";
import { TextWithCode } from "../../ui/TextWithCode";
import { describePrice } from "./describe";
import { TryNow } from "./TryNow";

const looks: Record<MemberHealth["state"], Look> = {
  unverified: { word: "Not tried lately", tone: "dim", icon: CircleDashed },
  available: { word: "Working", tone: "ok", icon: Check },
  cooling: { word: "Cooling down", tone: "run", icon: Clock },
  probing: { word: "Trying again", tone: "run", icon: RefreshCw },
  attention: { word: "Needs you", tone: "need", icon: TriangleAlert },
};

const isPassedOver = ({ state }: MemberHealth) => state === "cooling" || state === "attention";

export function HealthCard() {
  const { data: choices, error, isPending } = useQuery(healthQuery);
  return (
    <Card title="Health" aside={choices?.some(({ members }) => members.some(isPassedOver)) && <TryNow />}>
      <ErrorNotice error={error} />
      {isPending && <p className="dim loading">Loading…</p>}
      {choices?.length === 0 && <p className="dim">How a default model or a pool is doing shows here.</p>}
      {choices?.map(({ name, problem, members }) => (
        <section key={name} className="entry" aria-label={name}>
          {(members.length !== 1 || members[0]?.name !== name) && <h3>{name}</h3>}
          {problem && (
            <Notice tone="bad">
              <TextWithCode text={problem} />
            </Notice>
          )}
          <ul className="stack">
            {members.map((member) => (
              <Member key={member.name} member={member} />
            ))}
          </ul>
        </section>
      ))}
    </Card>
  );
}

function Member({ member: { name, state, until, error, window, price } }: { member: MemberHealth }) {
  return (
    <li className="member">
      <span>{name}</span>
      <Mark look={looks[state]} />
      <small>{window > 0 ? `${compact(window)} window · ${describePrice(price)}` : "outside agent"}</small>
      {until && <Cooldown until={until} />}
      {error && <small className="member-error verbatim">{error}</small>}
    </li>
  );
}

function Cooldown({ until }: { until: string }) {
  return <small role="timer">back in {countdown(secondsUntil(until, useNow(1000)))}</small>;
}
