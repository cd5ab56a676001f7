import type { ToolResult } from "../../api/types";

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
  ["ask_user", "Ask you"],
  ["delegate", "Delegate"],
  ["session", "Manage sessions"],
]);

const sessionActions = new Map([
  ["create", "Create a session"],
  ["list", "List the other sessions"],
  ["rename", "Rename a session"],
  ["cancel", "Stop a session"],
  ["delete", "Delete a session"],
]);

/** The subject of a step or an approval. If it is the model's name for an MCP server's tool, it is put in words. */
export function subjectLabel(subject: string): string {
  const [, server, name] = /^mcp__(\S+?)__(\S+)$/.exec(subject) ?? [];
  return name ? `${name.replaceAll("_", " ")} (${server})` : subject;
}

export const labelOf = (tool: string) => labels.get(tool) ?? subjectLabel(tool);

/** How a call is summed up: what was done, and to what, as code or in words. */
export function headingOf({ tool, subject = "" }: Pick<ToolResult, "tool" | "subject">): {
  label: string;
  code?: string;
  words?: string;
} {
  const label = labelOf(tool);
  // Its subject is an action and an id, which would mean nothing to the user.
  if (tool === "session") return { label: sessionActions.get(subject.split(" ")[0] ?? "") ?? label };
  if (tool === "ask_user" || tool === "delegate") return { label, words: subject };
  return subject === tool ? { label } : { label, code: subject };
}

/** What went wrong with a call, if anything did. */
export function failureOf({ outcome, exit_code }: Pick<ToolResult, "outcome" | "exit_code">): string | undefined {
  if (outcome === "refused") return "refused";
  if (outcome === "interrupted") return "interrupted";
  if (exit_code) return `exit code ${exit_code}`;
  return outcome === "failed" ? "failed" : undefined;
}
