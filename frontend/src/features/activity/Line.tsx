import { BookOpen, Bot, CircleAlert, History, MessageSquare, Timer, TriangleAlert, UserCheck } from "lucide-react";
import { memo } from "react";
import { withoutCommands } from "../../api/error";
import type { Item } from "../../api/types";
import { clock } from "../../ui/format";
import { Output } from "../../ui/Output";
import { Pictures } from "../../ui/Pictures";
import { TextWithCode } from "../../ui/TextWithCode";
import { TranscriptLink } from "../subagents/TranscriptLink";
import { describeDecision } from "./decisions";
import { Fold } from "./Fold";
import { HookLine } from "./HookLine";
import { CheckRun, GoalChange } from "./Milestones";
import { Remember } from "./Remember";
import { ResultLine } from "./ResultLine";
import { senders } from "./senders";
import { ToolLine } from "./ToolLine";

/** Any item but a reply. Items never change, so each is drawn once. */
export const Line = memo(function Line({ item, onRemember }: { item: Item; onRemember: (text: string) => void }) {
  switch (item.kind) {
    case "user":
      return (
        <div className="said">
          {item.from && <small>{senders[item.from]}</small>}
          <p className="verbatim">{item.text}</p>
          <Pictures hashes={item.images} />
          <Remember onClick={() => onRemember(item.text)} />
        </div>
      );
    case "tool":
      return item.tool && <ToolLine seq={item.seq} result={item.tool} />;
    case "hook":
      return item.hook && <HookLine seq={item.seq} text={item.text} run={item.hook} />;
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
        <Fold name={item.seq} summary="What Belay told the agent">
          <Output>{item.text}</Output>
        </Fold>
      );
    case "goal":
      return <GoalChange item={item} />;
    case "checks":
      return <CheckRun item={item} />;
    case "decision":
      return (
        <p className="remark dim">
          <UserCheck />
          <span className="decision-words">{describeDecision(item)}</span>
        </p>
      );
    case "context":
      if (item.summary) {
        return (
          <Fold name={item.seq} summary={<span className="clip">{item.text}</span>}>
            <Output>{item.summary}</Output>
          </Fold>
        );
      }
      return (
        <p className="remark dim">
          <BookOpen />
          {item.text}
        </p>
      );
    case "report":
      return (
        <p className="remark dim">
          <MessageSquare />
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
        <p className={item.level ? "remark need" : "remark bad"}>
          {item.level ? <TriangleAlert aria-label="Caution" /> : <CircleAlert aria-label="Error" />}
          <span>
            <TextWithCode text={withoutCommands(item.text ?? "")} />
          </span>
        </p>
      );
  }
});
