import { BookmarkPlus, BookOpen, Bot, CircleAlert, History, Timer, UserCheck } from "lucide-react";
import { memo, type ReactNode } from "react";
import type { Item } from "../api/types";
import { TranscriptLink } from "../subagents/TranscriptLink";
import { Button } from "../ui/Button";
import { Disclosure } from "../ui/Disclosure";
import { clock } from "../ui/format";
import { Markdown } from "../ui/Markdown";
import { Output } from "../ui/Output";
import { Ticked } from "../ui/Ticked";
import { HookLine } from "./HookLine";
import { CheckRun, GoalChange } from "./Milestones";
import { ResultLine } from "./ResultLine";
import { senders } from "./senders";
import { ToolLine } from "./ToolLine";
import { withToolLabel } from "./tools";

/** Items never change, so each is drawn once. */
export const Line = memo(function Line({ item, onRemember }: { item: Item; onRemember: (text: string) => void }) {
  const remember = (
    <Button
      variant="quiet"
      data-remember
      aria-label="Remember this"
      title="Remember this"
      onClick={() => onRemember(item.text)}
    >
      <BookmarkPlus />
    </Button>
  );
  switch (item.kind) {
    case "user":
      return (
        <div className="said">
          {item.from && <small>{senders[item.from]}</small>}
          <p className="verbatim">{item.text}</p>
          {remember}
        </div>
      );
    case "assistant":
      return <Reply text={item.text} reasoning={item.reasoning} action={remember} />;
    case "tool":
      return item.tool && <ToolLine result={item.tool} />;
    case "hook":
      return item.hook && <HookLine text={item.text} run={item.hook} />;
    case "subagent":
      return (
        <p className="remark dim">
          <Bot />
          <span className="clip">{item.text}</span>
          {item.child && <TranscriptLink id={item.child} />}
        </p>
      );
    case "result":
      return <ResultLine item={item} />;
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
          <span className="decision-words">{withToolLabel(item.text)}</span>
        </p>
      );
    case "context":
      if (item.summary) {
        return (
          <Disclosure summary={<span className="clip">{item.text}</span>}>
            <Output>{item.summary}</Output>
          </Disclosure>
        );
      }
      return (
        <p className="remark dim">
          <BookOpen />
          {item.text}
        </p>
      );
    case "files":
      return (
        <p className="remark dim">
          <History />
          {item.text}
        </p>
      );
    case "runtime":
      return (
        <p className="remark dim">
          <Timer />
          {item.text}
        </p>
      );
    case "problem":
      return (
        <p className="remark bad">
          <CircleAlert />
          <span>
            <Ticked text={item.text} />
          </span>
        </p>
      );
  }
});

export function Reply({ text, reasoning, action }: { text: string; reasoning?: string; action?: ReactNode }) {
  return (
    <div className="reply">
      {reasoning && (
        <Disclosure summary="Reasoning">
          <p className="verbatim dim">{reasoning.trim()}</p>
        </Disclosure>
      )}
      {text && (
        <div className="reply-words">
          <Markdown text={text} />
          {action}
        </div>
      )}
    </div>
  );
}
