import { X } from "lucide-react";
import type { ToolResult } from "../api/types";
import { Disclosure } from "../ui/Disclosure";
import { Diff, Output } from "../ui/Output";

const labels = new Map([
  ["read_file", "Read"],
  ["write_file", "Write"],
  ["edit_file", "Edit"],
  ["search", "Search"],
  ["list_files", "List"],
  ["shell", "Run"],
  ["job", "Background command"],
  ["todo", "Update the plan"],
  ["create_goal", "Set a goal"],
  ["get_goal", "Read the goal"],
  ["update_goal", "Report on the goal"],
]);

function trouble({ outcome, exit_code }: ToolResult): string | undefined {
  if (outcome === "refused") return "not allowed";
  if (outcome === "interrupted") return "interrupted";
  if (exit_code) return `exit code ${exit_code}`;
  return outcome === "failed" ? "failed" : undefined;
}

export function ToolLine({ result }: { result: ToolResult }) {
  const { tool, subject, change, output } = result;
  const problem = trouble(result);
  const summary = (
    <>
      <span className="tool-name clip">{labels.get(tool) ?? tool}</span>
      {subject && <code className="clip">{subject}</code>}
      {change && (
        <span className="outcome">
          <span className="ok">+{change.added}</span>
          <span className="bad">−{change.removed}</span>
        </span>
      )}
      {problem && (
        <span className="outcome bad">
          <X />
          {problem}
        </span>
      )}
    </>
  );
  return (
    <Disclosure summary={summary}>
      {change?.diff ? (
        <Diff diff={change.diff} />
      ) : (
        <Output>
          {tool === "shell" && <span className="dim">{`$ ${subject}\n`}</span>}
          {output || "No output."}
        </Output>
      )}
    </Disclosure>
  );
}
