import { once } from "node:events";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { key } from "./belay";

/** A second provider in front of the scripted model. It has display names, and can refuse for a stated time. */
export class Gateway {
  url = "";
  models = [{ id: "big-1", name: "Grand Model", context_length: 200_000 }];
  /** It leaves a request for its models unanswered. */
  hangs = false;
  refusal?: { status: number; message: string; seconds?: number };
  private readonly server = createServer((incoming, reply) => this.answer(incoming, reply));
  private readonly modelUrl: string;

  constructor(modelUrl: string) {
    this.modelUrl = modelUrl;
  }

  async start() {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1`;
  }

  /** The lines of the settings file that name it "hosted". */
  settings() {
    return ["[providers.hosted]", `base_url = "${this.url}"`];
  }

  stop() {
    this.server.close();
    this.server.closeAllConnections();
  }

  private answer(incoming: IncomingMessage, reply: ServerResponse) {
    const json = { "Content-Type": "application/json" };
    if (incoming.method === "GET") {
      if (!this.hangs) reply.writeHead(200, json).end(JSON.stringify({ data: this.models }));
    } else if (this.refusal) {
      const { status, message, seconds } = this.refusal;
      reply.writeHead(status, { ...json, ...(seconds && { "Retry-After": seconds }) });
      reply.end(JSON.stringify({ error: { message } }));
    } else {
      const options = { method: "POST", headers: { ...json, Authorization: `Bearer ${key}` } };
      const onward = request(`${this.modelUrl}/chat/completions`, options, (answer) =>
        answer.pipe(reply.writeHead(answer.statusCode ?? 502, answer.headers)),
      );
      incoming.pipe(onward).on("error", () => reply.destroy());
    }
  }
}
