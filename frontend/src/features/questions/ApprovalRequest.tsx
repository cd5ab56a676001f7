import { ShieldOff } from "lucide-react";
import type { QuestionApproval, QuestionOrigin } from "../../api/types";
import { Facts } from "../../ui/Facts";
import { escapeInvisible, indented } from "../../ui/format";
import { Diff, Output } from "../../ui/Output";
import { Mark, StatusShape } from "../../ui/status";
import { labelOf } from "../activity/tools";
import { askerOf } from "./asker";

const titles: Record<QuestionApproval["effect"], string> = {
  read: "Read this?",
  write: "Change this file?",
  execute: "Run this command?",
  fetch: "Fetch this address?",
  call: "Call this tool of an MCP server?",
  note: "Allow this step?",
};

/** What the agent wants to do, in full, and why the user is asked. */
export function ApprovalRequest({ approval, origin }: { approval: QuestionApproval; origin: QuestionOrigin }) {
  const { effect, tool, subject, diff, arguments: json, outside, reason } = approval;
  const byTool = effect === "call" || effect === "note";
  return (
    <>
      <div className="row approval-title" role="alert">
        <StatusShape status="needs_you" />
        <h2>{titles[effect === "call" && !tool.startsWith("mcp__") ? "note" : effect]}</h2>
        {byTool && <span>{labelOf(tool)}</span>}
        {effect === "write" && <code>{escapeInvisible(subject)}</code>}
        {origin.kind !== "belay" && <span className="dim">{askerOf(origin)} asks.</span>}
        {outside && <Mark look={{ word: "Outside the sandbox", tone: "bad", icon: ShieldOff }} />}
      </div>
      {!byTool && effect !== "write" && <Output>{escapeInvisible(subject)}</Output>}
      {diff && <Diff diff={diff} />}
      {json &&
        json !== "{}" &&
        (tool === "session" ? <SessionOrder json={json} /> : <Output>{escapeInvisible(indented(json))}</Output>)}
      {(reason || outside) && (
        <p className="approval-reason verbatim">
          {reason} {outside && "It could read and change all that you can."}
        </p>
      )}
    </>
  );
}

/** What the agent wants done about another session. The backend has already read these arguments. */
function SessionOrder({ json }: { json: string }) {
  const order: Record<string, string> = JSON.parse(json);
  const labels: Record<string, string> = { action: "Action", id: "Session", title: "Title", message: "First message" };
  const facts = Object.entries(order).map(([name, value]) => ({
    label: labels[name] ?? name,
    value: escapeInvisible(String(value ?? "")),
  }));
  return <Facts facts={facts} />;
}
