import { CircleAlert, UserCheck } from "lucide-react";
import { memo } from "react";
import type { Item } from "../api/types";
import { Disclosure } from "../ui/Disclosure";
import { clock } from "../ui/format";
import { Markdown } from "../ui/Markdown";
import { Output } from "../ui/Output";
import { CheckRun, GoalChange } from "./Milestones";
import { ToolLine } from "./ToolLine";

/** Items never change, so each is drawn once. */
export const Line = memo(function Line({ item }: { item: Item }) {
  switch (item.kind) {
    case "user":
      return <p className="said verbatim">{item.text}</p>;
    case "assistant":
      return <Reply text={item.text} reasoning={item.reasoning} />;
    case "tool":
      return item.tool && <ToolLine result={item.tool} />;
    case "round":
      return (
        <h2 className="row round-divider">
          {item.text}
          <time dateTime={item.time}>{clock(item.time)}</time>
        </h2>
      );
    case "notice":
      return (
        <Disclosure summary="What Belay told the agent">
          <Output>{item.text}</Output>
        </Disclosure>
      );
    case "goal":
      return <GoalChange item={item} />;
    case "checks":
      return <CheckRun item={item} />;
    case "decision":
      return (
        <p className="remark dim">
          <UserCheck />
          <span className="clip">{item.text}</span>
        </p>
      );
    case "problem":
      return (
        <p className="remark bad">
          <CircleAlert />
          {item.text}
        </p>
      );
  }
});

export function Reply({ text, reasoning }: { text: string; reasoning?: string }) {
  return (
    <div className="reply">
      {reasoning && (
        <Disclosure summary="Reasoning">
          <p className="verbatim dim">{reasoning.trim()}</p>
        </Disclosure>
      )}
      {text && <Markdown text={text} />}
    </div>
  );
}
