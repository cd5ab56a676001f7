import type { Conflict, SnapshotLeft } from "../../api/types";
import { More, usePages } from "../../ui/More";
import "./paths.css";

type Entry = SnapshotLeft | Conflict;

const reasons: Record<Entry["reason"], string> = {
  ignored: "ignored",
  too_large: "too large",
  special: "not an ordinary file",
  unreadable: "cannot be read",
  in_the_way: "something else is in its place",
  both_changed: "changed on both sides",
  changed_and_removed: "changed on one side, deleted on the other",
  not_captured: "not recorded",
};

/** Paths that Belay leaves alone, each with its reason. */
export function PathReasons({ paths }: { paths: Entry[] }) {
  const { shown, ...more } = usePages(paths);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit lets the keyboard scroll only what can take focus
    <div className="paths path-reasons" tabIndex={0}>
      {shown.map(({ path, reason }) => (
        <p key={path} className="row">
          <code className="grow">{path}</code>
          <small>{reasons[reason]}</small>
        </p>
      ))}
      <More {...more} />
    </div>
  );
}
