import { Menu } from "@base-ui/react/menu";
import { Ellipsis } from "lucide-react";
import { memo } from "react";
import type { BacklogItem } from "../../api/types";
import { Button } from "../../ui/Button";
import { dollars, plural } from "../../ui/format";
import { hrefOf } from "../../ui/route";
import { TextWithCode } from "../../ui/TextWithCode";
import { Branch, Size, WebLink } from "../shipping/Shipment";
import { useIsShipping } from "../shipping/useShip";
import { type Action, actions, actionsOn, firstAction } from "./actions";
import { lookOf } from "./looks";
import "../../ui/popup.css";

interface Props {
  item: BacklogItem;
  /** The title of the goal that it builds on. */
  after?: string;
  onAct: (action: Action, item: BacklogItem) => void;
}

export const GoalRow = memo(function GoalRow({ item, after, onAct }: Props) {
  const { title, session_id: id, branch, url, fixed, changed, cost, needs, note } = item;
  const first = firstAction(item);
  const shipping = useIsShipping(id);
  const ships = item.status === "complete" && item.actions.includes("ship");
  // The first column says as much.
  const isNews =
    !needs && !["proven", "landed", "not begun", "sent back"].includes(item.detail) && item.status !== "held";
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keys act on the row that has the focus
    <li className="backlog-goal" data-goal={item.id} aria-label={title} tabIndex={0}>
      <Standing item={item} />
      <div className="backlog-words">
        <b>{id ? <a href={hrefOf({ screen: "session", id })}>{title}</a> : title}</b>
        <div className="row wrap dim">
          {branch && <Branch name={branch} />}
          {url && <WebLink url={url}>Pull request</WebLink>}
          {after && <span>after “{after}”</span>}
          {isNews && <span>{item.detail}</span>}
          {item.terms.checks?.length === 0 && !id && <span className="need">no checks</span>}
        </div>
        {note && <p className="backlog-needs dim">Your note: {note}</p>}
        {needs && (
          <p className="backlog-needs need" title={needs}>
            <TextWithCode text={needs} />
          </p>
        )}
      </div>
      <div className="backlog-figures dim">
        <span>{fixed > 0 && `${plural(fixed, "test")} fixed`}</span>
        <span>{changed > 0 && <Size {...item} />}</span>
        <span>{cost !== undefined && dollars(cost)}</span>
      </div>
      <div className="row backlog-actions">
        {first && (
          <Button onClick={() => onAct(first, item)}>{first === "open" ? "Open" : actions[first].label}</Button>
        )}
        {ships && (
          <Button variant={needs || url ? "plain" : "main"} onClick={() => onAct("ship", item)}>
            {shipping ? "Shipping…" : "Ship"}
          </Button>
        )}
        <Menu.Root>
          <Menu.Trigger render={<Button variant="quiet" aria-label="More" />}>
            <Ellipsis />
          </Menu.Trigger>
          <Menu.Portal>
            <Menu.Positioner sideOffset={4} align="end">
              <Menu.Popup className="popup backlog-menu">
                {actionsOn(item).map((action) => (
                  <Menu.Item key={action} className="popup-item row" onClick={() => onAct(action, item)}>
                    <span className="grow">{actions[action].label}</span>
                    <kbd aria-hidden>{actions[action].key}</kbd>
                  </Menu.Item>
                ))}
              </Menu.Popup>
            </Menu.Positioner>
          </Menu.Portal>
        </Menu.Root>
      </div>
    </li>
  );
});

export function Standing({ item }: { item: BacklogItem }) {
  const { word, tone, icon: Icon, solid } = lookOf(item);
  return (
    <span className={`pill ${tone}`}>
      <Icon className={solid ? "solid" : undefined} />
      {word}
    </span>
  );
}
