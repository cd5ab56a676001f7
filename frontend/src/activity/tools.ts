import type { ToolResult } from "../api/types";

const labels = new Map([
  ["read_file", "Read"],
  ["write_file", "Write"],
  ["edit_file", "Edit"],
  ["search", "Search"],
  ["list_files", "List"],
  ["shell", "Run"],
  ["web_fetch", "Fetch"],
  ["skill", "Use a skill"],
  ["job", "Background command"],
  ["wait", "Wait"],
  ["todo", "Update the plan"],
  ["create_goal", "Set a goal"],
  ["get_goal", "Read the goal"],
  ["update_goal", "Report on the goal"],
]);

export function labelOf(tool: string): string {
  const [, server, name] = /^mcp__(\S+?)__(\S+)$/.exec(tool) ?? [];
  return name ? `${name.replaceAll("_", " ")} (${server})` : (labels.get(tool) ?? tool);
}

/** The backend's words may end in the name that the model has for a server's tool. */
export const withToolLabel = (text: string) => text.replace(/(?<=^|: )mcp__\S+$/, labelOf);

/** What went wrong with a call, if anything did. */
export function trouble({ outcome, exit_code }: Pick<ToolResult, "outcome" | "exit_code">): string | undefined {
  if (outcome === "refused") return "not allowed";
  if (outcome === "interrupted") return "interrupted";
  if (exit_code) return `exit code ${exit_code}`;
  return outcome === "failed" ? "failed" : undefined;
}
