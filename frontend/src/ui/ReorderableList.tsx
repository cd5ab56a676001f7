import { ArrowDown, ArrowUp, X } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { Button } from "./Button";
import "./ReorderableList.css";

interface Props<Item> {
  label: string;
  items: Item[];
  keyOf: (item: Item) => string | number;
  nameOf: (item: Item) => string;
  busy?: boolean;
  onOrder: (items: Item[]) => void;
  onRemove: (item: Item) => void;
  children: (item: Item, index: number) => ReactNode;
}

/** A numbered list whose items can be moved and removed. */
export function ReorderableList<Item>({ label, items, keyOf, nameOf, busy, onOrder, onRemove, children }: Props<Item>) {
  const list = useRef<HTMLOListElement>(null);
  const action = (name: string, icon: ReactNode, off: boolean | undefined, act: () => void) => (
    <Button variant="quiet" aria-label={name} title={name} busy={Boolean(off)} onClick={act}>
      {icon}
    </Button>
  );
  return (
    <ol ref={list} className="ranking" aria-label={label} tabIndex={-1}>
      {items.map((item, index) => {
        const moveTo = (place: number) => () => onOrder(items.toSpliced(index, 1).toSpliced(place, 0, item));
        const remove = () => {
          // Move the focus first, or it is lost when this button is removed.
          list.current?.focus();
          onRemove(item);
        };
        return (
          <li key={keyOf(item)} className="row">
            <small className="ranking-place">{index + 1}</small>
            {children(item, index)}
            <div className="ranking-actions">
              {action(`Move ${nameOf(item)} up`, <ArrowUp />, busy || index === 0, moveTo(index - 1))}
              {action(
                `Move ${nameOf(item)} down`,
                <ArrowDown />,
                busy || index === items.length - 1,
                moveTo(index + 1),
              )}
              {action(`Remove ${nameOf(item)}`, <X />, busy, remove)}
            </div>
          </li>
        );
      })}
    </ol>
  );
}
