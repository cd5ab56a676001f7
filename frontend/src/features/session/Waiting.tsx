import type { ModelRetry, Wait } from "../../api/types";
import { countdown, duration, secondsUntil, when } from "../../ui/format";
import { useNow } from "../../ui/hooks";
import { TryNow } from "../models/TryNow";
import { ReasonNotice } from "./ReasonNotice";

export function Waiting({ wait: { until, job, cause } }: { wait: Wait }) {
  const now = useNow(1000);
  const title = cause ? "Waiting for the model." : job ? "Waiting for a background command." : "The agent is waiting.";
  return (
    <ReasonNotice tone="run" title={title} reason={cause} actions={cause && <TryNow />}>
      Work goes on {job && "when it ends, or "}
      {when(until, now)}, in <b role="timer">{countdown(secondsUntil(until, now))}</b>. Waiting costs nothing.{" "}
      {cause ? "A message from you reaches the model once it is back." : "A message from you ends it."}
    </ReasonNotice>
  );
}

export function Retrying({ retry }: { retry: ModelRetry }) {
  const seconds = secondsUntil(retry.until, useNow(1000));
  return (
    <ReasonNotice tone="run" title="Waiting for the model." reason={retry.error} actions={<TryNow />}>
      <span role="timer">{seconds > 0 ? `Belay tries again in ${duration(seconds)}.` : "Belay is trying again."}</span>
    </ReasonNotice>
  );
}
