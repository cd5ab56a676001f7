import {
  Circle,
  CornerDownRight,
  Diamond,
  FileDiff,
  Flag,
  FoldVertical,
  GitFork,
  type LucideIcon,
  Undo2,
  UserCheck,
} from "lucide-react";
import type { ReactNode } from "react";
import type { Node, Session } from "../../api/types";
import { Disclosure } from "../../ui/Disclosure";
import { clock } from "../../ui/format";
import { hrefOf } from "../../ui/route";
import { StatusShape, statuses } from "../../ui/status";
import { describeDrift, describeFold, isBranch, isQuiet, railsOf, treeRows } from "./nodes";
import "./tree.css";

interface Props {
  session: Session;
  nodes: Node[];
  selected?: string;
  onSelect: (id?: string) => void;
  actionsFor: (node: Node) => ReactNode;
}

/** Deeper branches would leave no room for their titles. */
const maxIndent = 5;

export function Tree({ session, nodes, selected, onSelect, actionsFor }: Props) {
  const draw = (node: Node) => {
    const isSelected = node.id === selected;
    return (
      <div key={node.id} className="node" data-quiet={isQuiet(node) || undefined}>
        {isBranch(node) && node.session_id !== session.session_id ? (
          <a className="node-line" href={hrefOf({ screen: "session", id: node.session_id, tab: "context" })}>
            <Line node={node} />
          </a>
        ) : (
          <button
            type="button"
            className="node-line"
            aria-expanded={isSelected}
            onClick={() => onSelect(isSelected ? undefined : node.id)}
          >
            <Line node={node} />
          </button>
        )}
        {(isSelected || (!isQuiet(node) && !isBranch(node))) && actionsFor(node)}
        {node.drift.length > 0 && (isSelected || !isQuiet(node)) && <small>{describeDrift(node)}</small>}
      </div>
    );
  };
  const round = session.goal?.budget.rounds_used;
  const rows = treeRows(nodes, session.session_id);
  return (
    <ol className="tree">
      {rows.map((row, index) => (
        <li key={row.key}>
          {railsOf(rows, index)
            .slice(-maxIndent)
            .map(({ level, shape }) => (
              <span key={level} className="rail" data-shape={shape} />
            ))}
          {row.kind === "node" && draw(row.node)}
          {row.kind === "fold" && (
            <Disclosure summary={<span className="clip">{describeFold(row.nodes)}</span>}>
              {row.nodes.map(draw)}
            </Disclosure>
          )}
          {row.kind === "now" && (
            <p className="node-line node-now">
              <StatusShape status={session.status} reason={session.goal?.reason?.code} />
              <span className="grow">Now</span>
              {Boolean(round) && <small>round {round}</small>}
            </p>
          )}
        </li>
      ))}
    </ol>
  );
}

const icons: Record<Node["kind"], LucideIcon> = {
  root: Circle,
  checkpoint: Diamond,
  fork: GitFork,
  resume: CornerDownRight,
  files: FileDiff,
  decision: UserCheck,
  claim: Flag,
  compaction: FoldVertical,
};

function Line({ node }: { node: Node }) {
  const Icon = node.automatic ? Undo2 : icons[node.kind];
  const facts = isBranch(node)
    ? [node.kind === "fork" ? "fork" : "resumed", node.status && statuses[node.status].word.toLowerCase()]
    : [node.kind === "root" && node.git?.branch, node.round && `round ${node.round}`, clock(node.time)];
  return (
    <>
      <Icon className={Icon === Diamond ? "solid" : "dim"} />
      <span className="grow clip" title={node.title}>
        {node.title}
      </span>
      <small>{facts.filter(Boolean).join(" · ")}</small>
    </>
  );
}
