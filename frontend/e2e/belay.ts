import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import type { Extensions, Session } from "../src/api/types";
import { agentProgram, belayProgram, modelProgram } from "./setup";

/** One answer of the scripted model. */
export type Turn =
  | { say: string }
  | { say?: string; call: string; args: object }
  | { calls: { call: string; args: object }[] }
  | { hang: string }
  | { fail: number; body: string };

export const key = "sk-test-right";
export const check = "grep hello greeting.txt";

async function launch(program: string, args: string[], env: NodeJS.ProcessEnv) {
  const child = spawn(program, args, { env, stdio: ["pipe", "pipe", "inherit"] });
  for await (const line of createInterface(child.stdout)) return { child, line };
  throw new Error(`${program} ended before it printed its address.`);
}

async function end(child: ChildProcess | undefined, signal: NodeJS.Signals) {
  if (child?.kill(signal)) await once(child, "exit");
}

const anyPort = "127.0.0.1:0";

/** A worker's tests use one address, since Chromium reuses a script's compiled code only for the same URL. */
let workerAddress = anyPort;

/** A real `belay serve` with a scratch home, a project to work in, and a scripted model. */
export class Belay {
  readonly scratch = realpathSync(mkdtempSync(join(tmpdir(), "belay-e2e-")));
  readonly home = join(this.scratch, "home");
  readonly project = join(this.home, "greeter");
  readonly configFile = join(this.scratch, "belay", "config.toml");
  /** Further lines of the settings file. */
  settings: string[] = [];
  modelUrl = "";
  url = "";
  token = "";
  private model?: ChildProcess;
  private server?: ChildProcess;

  async prepare() {
    for (const dir of [this.project, join(this.scratch, "belay"), join(this.scratch, "tmp")]) {
      mkdirSync(dir, { recursive: true });
    }
    writeFileSync(join(this.project, "greeting.txt"), "helo\n");
    writeFileSync(join(this.project, "package.json"), JSON.stringify({ scripts: { test: check } }));
    ({ child: this.model, line: this.modelUrl } = await launch(modelProgram, ["-key", key], {}));
  }

  /** Starts the server, on the same port as before if it has run. */
  async serve(extraEnv: NodeJS.ProcessEnv = {}) {
    const env = {
      PATH: process.env.PATH,
      HOME: this.home,
      BELAY_HOME: join(this.scratch, "belay"),
      TMPDIR: join(this.scratch, "tmp"),
      // Nothing listens here, so the user's own keyring is out of reach.
      DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(this.scratch, "no-bus")}`,
      npm_config_update_notifier: "false",
      ...extraEnv,
    };
    const listen = (address: string) => launch(belayProgram, ["serve", "--json", "--listen", address], env);
    // Between two tests, another process may have taken the port.
    const { child, line } = await listen(workerAddress).catch((error) =>
      this.url ? Promise.reject(error) : listen(anyPort),
    );
    this.server = child;
    ({ url: this.url, token: this.token } = JSON.parse(line));
    workerAddress = new URL(this.url).host;
  }

  /** Starts the server with the scripted model as its default. */
  async serveWithModel() {
    const lines = [
      'model = "local:scripted"',
      "[providers.local]",
      `base_url = "${this.modelUrl}"`,
      'key_env = "KEY"',
      ...this.settings,
    ];
    writeFileSync(this.configFile, lines.join("\n"));
    await this.serve({ KEY: key });
  }

  /** Writes a file of the project in one step, so that a watcher never sees half of it. */
  write(path: string, content: string | Buffer) {
    mkdirSync(dirname(join(this.project, path)), { recursive: true });
    writeFileSync(join(this.scratch, "next"), content);
    renameSync(join(this.scratch, "next"), join(this.project, path));
  }

  /** Writes one of the user's own files, beside the settings. */
  writeOwn(name: string, content: string) {
    writeFileSync(join(dirname(this.configFile), name), content);
  }

  read(path: string) {
    return readFileSync(join(this.project, path), "utf8");
  }

  /** Runs Git in the project, with the scratch home's settings alone. */
  git(...args: string[]) {
    const env = { PATH: process.env.PATH, HOME: this.home };
    return execFileSync("git", args, { cwd: this.project, env, encoding: "utf8" }).trim();
  }

  /** Commits the project's files to main, and makes the repository first if there is none. */
  commit() {
    writeFileSync(join(this.home, ".gitconfig"), "[user]\nname = a\nemail = a@example.com\n");
    this.git("-c", "init.defaultBranch=main", "init", "-q");
    this.git("add", ".");
    this.git("commit", "-qm", "Save the files");
  }

  link(folder?: string) {
    return `${this.url}/#${new URLSearchParams({ token: this.token, ...(folder && { folder }) })}`;
  }

  async script(...turns: Turn[]) {
    const response = await fetch(`${this.modelUrl}/script`, { method: "POST", body: JSON.stringify(turns) });
    if (!response.ok) throw new Error(await response.text());
  }

  /** Scripts the examiner's answers, until the next script. */
  async examiner(...turns: Turn[]) {
    const response = await fetch(`${this.modelUrl}/examiner`, { method: "POST", body: JSON.stringify(turns) });
    if (!response.ok) throw new Error(await response.text());
  }

  /** Adds the outside agent acp:scripted to the settings, with an acptest.Script to play. */
  addAgent(script: object) {
    const file = join(this.scratch, "agent.json");
    writeFileSync(file, JSON.stringify(script));
    this.settings.push("[agents.scripted]", "asks = true", `command = ${JSON.stringify([agentProgram, file])}`);
  }

  /** All that the outside agent has been sent. */
  agentReceived() {
    return readFileSync(join(this.scratch, "agent.json.log"), "utf8");
  }

  /** All that the model has been sent under the present script. */
  async modelRequests() {
    return (await fetch(`${this.modelUrl}/requests`)).text();
  }

  /** Calls the API as another client would. */
  async call<Reply = Session>(method: string, path: string, body?: object): Promise<Reply> {
    const headers = { Authorization: `Bearer ${this.token}`, "Content-Type": "application/json" };
    const response = await fetch(`${this.url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  }

  /** Approves all that the project brings. */
  async approveAll() {
    const workspace = this.project;
    const found = await this.call<Extensions>("GET", `/extensions?${new URLSearchParams({ workspace })}`);
    const ids = [...found.hooks, ...found.servers, ...found.settings].flatMap(({ id }) => id ?? []);
    await this.call("POST", "/extensions/trust", { workspace, ids, approved: true });
  }

  crash() {
    return end(this.server, "SIGKILL");
  }

  async dispose() {
    await end(this.server, "SIGTERM");
    await end(this.model, "SIGTERM");
    rmSync(this.scratch, { recursive: true, force: true });
  }
}
