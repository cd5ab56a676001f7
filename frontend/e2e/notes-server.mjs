// An MCP server on stdio with one tool. Given a file's name, it answers nothing until that file exists.
import { existsSync, watch } from "node:fs";
import { createInterface } from "node:readline";

const gate = process.argv[2];
if (gate) {
  await new Promise((open) => {
    const look = () => existsSync(gate) && open();
    watch(".", look);
    look();
  });
}

const inputSchema = { type: "object", properties: { text: { type: "string" } } };
const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "notes", version: "1" },
  }),
  "tools/list": () => ({ tools: [{ name: "add_note", description: "Adds a note.", inputSchema }] }),
  "tools/call": (call) => ({ content: [{ type: "text", text: `Noted <b>${call.arguments.text}</b>` }] }),
};

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const reply = methods[method]
    ? { result: methods[method](params) }
    : { error: { code: -32601, message: "Unknown method" } };
  process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id, ...reply })}\n`);
}
process.exit();
