import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type SubmitEvent, useEffect, useRef, useState } from "react";
import { api } from "../../api/client";
import type { Mode, Session, ShipOrder, ShipPreview, Shipped } from "../../api/types";
import { Button } from "../../ui/Button";
import { Choices } from "../../ui/Choices";
import { Dialog, DialogActions } from "../../ui/Dialog";
import { Disclosure } from "../../ui/Disclosure";
import { Loading } from "../../ui/EmptyState";
import { Field, FieldGroup, literal } from "../../ui/Field";
import { countdown, escapeInvisible } from "../../ui/format";
import { useDebounced, useNow } from "../../ui/hooks";
import { ErrorNotice, Notice } from "../../ui/Notice";
import { Tick } from "../../ui/Tick";
import { Totals } from "../diff/Counts";
import { FileList } from "../diff/FileList";
import { submitOnModifiedEnter } from "../goal/fields";
import { Conflicts } from "./Conflicts";
import { ShipmentFacts } from "./Shipment";
import { useIsShipping, useShip } from "./useShip";
import "./shipping.css";

interface Props {
  session: Session;
  permissions?: Mode;
  onClose: () => void;
}

/** First what shipping would do, then what came of it. */
export function ShipDialog({ session, permissions = session.permissions, onClose }: Props) {
  const id = session.session_id;
  /** Only what the user has changed. */
  const [order, setOrder] = useState<ShipOrder>({});
  const change = (part: ShipOrder) => setOrder({ ...order, ...part });
  const branch = useDebounced(order.branch, 300);
  const preview = useQuery({
    queryKey: ["ship-preview", id, branch],
    queryFn: () => api.previewShip(id, branch),
    placeholderData: keepPreviousData,
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });
  const ship = useShip(id);
  const shipping = useIsShipping(id);
  if (ship.isSuccess) return <Done made={ship.data} onClose={onClose} />;

  const plan = preview.data;
  const conflicting = Boolean(plan?.conflicts.length);
  const undecided = Boolean(plan?.changed_hooks.length) && !order.hooks;
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    // A refusal may be for something that has changed since the preview.
    ship.mutate({ ...order, permissions }, { onError: () => preview.refetch() });
  };
  return (
    <Dialog title={`Ship “${session.title}”`} wide={conflicting} onClose={onClose}>
      {preview.isPending ? (
        <Loading />
      ) : (
        <form className="stack" onSubmit={submit}>
          <fieldset className="stack" disabled={shipping}>
            <Field label="Branch" hint={plan && branchHint(plan)} error={preview.error?.message}>
              {(control) => (
                <input
                  {...control}
                  {...literal}
                  className="input input-code"
                  value={order.branch ?? plan?.branch ?? ""}
                  onChange={({ target }) => change({ branch: target.value })}
                />
              )}
            </Field>
            {plan && conflicting && (
              <Conflicts
                session={id}
                conflicts={plan.conflicts}
                mine={plan.base || "the base"}
                resolution={{ for: "ship", branch, permissions }}
              >
                Either {plan.base || "the base"} has moved, or the work builds on changes of yours that are not
                committed. Nothing can be shipped until that is resolved.
              </Conflicts>
            )}
            {plan && !conflicting && <Fields session={session} plan={plan} order={order} onChange={change} />}
          </fieldset>
          <ErrorNotice error={ship.error} />
          {shipping && <Progress checks={plan?.runs_checks} />}
          <DialogActions close={shipping || conflicting ? "Close" : "Cancel"}>
            {!conflicting && (
              <Button
                type="submit"
                variant="main"
                disabled={!plan || undecided}
                busy={shipping || preview.isFetching || branch !== order.branch}
              >
                {order.pr ? "Ship and push" : "Ship"}
              </Button>
            )}
          </DialogActions>
        </form>
      )}
    </Dialog>
  );
}

function branchHint({ updates, base, behind }: ShipPreview): string {
  const onBase = behind ? `, which has commits of yours and so stays behind ${base}` : `, on top of ${base}`;
  const place = base ? onBase : "";
  return `${updates ? "This updates the branch" : "A new branch"}${place}. Your checkout stays as it is.`;
}

const hookChoices = [
  { value: "skip", label: "Skip the hooks", hint: "None of them runs." },
  { value: "run", label: "Run the hooks", hint: "With all your rights, in no sandbox." },
];

interface FieldsProps {
  session: Session;
  plan: ShipPreview;
  order: ShipOrder;
  onChange: (part: ShipOrder) => void;
}

function Fields({ session, plan, order, onChange }: FieldsProps) {
  const { commits, changes, changed_hooks: hooks, remote, tool } = plan;
  const hasRequest = session.shipment?.pull_request && session.shipment.branch === plan.branch;
  return (
    <>
      {commits.length > 0 && (
        <FieldGroup label="The agent’s commits, which are kept">
          <p className="verbatim ship-commits">{commits.join("\n")}</p>
        </FieldGroup>
      )}
      <Field label="Commit message" hint={commits.length > 0 && "For anything that the agent left uncommitted."}>
        {(control) => (
          <textarea
            {...control}
            className="input"
            rows={4}
            value={order.message ?? plan.message.trimEnd()}
            onChange={({ target }) => onChange({ message: target.value })}
            onKeyDown={submitOnModifiedEnter}
          />
        )}
      </Field>
      <Disclosure
        summary={
          <span>
            <Totals changes={changes} />
          </span>
        }
      >
        <FileList changes={changes} />
      </Disclosure>
      {plan.runs_checks && (
        <Notice tone="dim" title="The checks will run again.">
          The branch’s files are not those that were checked.
        </Notice>
      )}
      {hooks.length > 0 && (
        <>
          <Notice tone="need" title="The agent has changed what Git would run.">
            Read it before you choose: <code>{escapeInvisible(hooks.join(", "))}</code>
          </Notice>
          <Choices
            label="Git’s hooks"
            options={hookChoices}
            value={order.hooks ?? ""}
            onChange={(choice) => onChange({ hooks: choice as ShipOrder["hooks"] })}
          />
        </>
      )}
      {remote ? (
        <Tick
          label={tool ? `${hasRequest ? "Update the" : "Open a"} pull request` : "Push the branch"}
          checked={Boolean(order.pr)}
          onChange={(pr) => onChange({ pr })}
        >
          Pushes to {remote}.{" "}
          {tool
            ? `${tool} gets the report as its body. Unproven work is a draft.`
            : "With gh or glab, Belay would open the pull request too."}
        </Tick>
      ) : (
        <small>There is no remote to push to, so no pull request can be opened.</small>
      )}
    </>
  );
}

function Progress({ checks }: { checks?: boolean }) {
  const [began] = useState(Date.now);
  const seconds = Math.max(0, Math.floor((useNow(1000) - began) / 1000));
  const place = useRef<HTMLDivElement>(null);
  useEffect(() => {
    place.current?.scrollIntoView({ block: "center" });
  }, []);
  return (
    <div ref={place}>
      <Notice tone="run" title="Shipping…" actions={<span aria-hidden>{countdown(seconds)}</span>}>
        {checks ? "Checks and hooks" : "Hooks"} can take minutes. It goes on if you close this.
      </Notice>
    </div>
  );
}

function Done({ made, onClose }: { made: Shipped; onClose: () => void }) {
  return (
    <Dialog title="Shipped" onClose={onClose}>
      <ShipmentFacts made={made} />
      <DialogActions close="Close" />
    </Dialog>
  );
}
