import type { ToolResult } from "../api/types";

const labels = new Map([
  ["read_file", "Read"],
  ["write_file", "Write"],
  ["edit_file", "Edit"],
  ["search", "Search"],
  ["list_files", "List"],
  ["shell", "Run"],
  ["job", "Background command"],
  ["wait", "Wait"],
  ["todo", "Update the plan"],
  ["create_goal", "Set a goal"],
  ["get_goal", "Read the goal"],
  ["update_goal", "Report on the goal"],
]);

export const labelOf = (tool: string) => labels.get(tool) ?? tool;

/** What went wrong with a call, if anything did. */
export function trouble({ outcome, exit_code }: Pick<ToolResult, "outcome" | "exit_code">): string | undefined {
  if (outcome === "refused") return "not allowed";
  if (outcome === "interrupted") return "interrupted";
  if (exit_code) return `exit code ${exit_code}`;
  return outcome === "failed" ? "failed" : undefined;
}
