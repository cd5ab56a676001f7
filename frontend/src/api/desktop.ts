import type { Host, TextStore } from "./platform";
import type { Attachment, Batch } from "./types";

interface Bridge {
  Do(method: string, url: string, body: string): Promise<{ status: number; body: string }>;
  Watch(): Promise<void>;
  PickFolder(): Promise<string>;
  StartFolder(): Promise<string>;
  SaveFile(name: string, content: string): Promise<boolean>;
  IsFolder(path: string): Promise<boolean>;
  ReadDropped(path: string): Promise<Attachment>;
  Kept(): Promise<string>;
  Keep(content: string): Promise<void>;
  Shown(): Promise<void>;
  Notify(session: string, title: string, body: string): Promise<void>;
}

interface Runtime {
  EventsOn(name: "folder" | "session" | "menu", listener: (value: string) => void): () => void;
  EventsOn(name: "batch", listener: (batch: Batch) => void): void;
  WindowSetTitle(title: string): void;
  OnFileDrop(listener: (x: number, y: number, paths: string[]) => void, onlyOnTargets: boolean): void;
  OnFileDropOff(): void;
  BrowserOpenURL(url: string): void;
  ClipboardSetText(text: string): Promise<boolean>;
}

declare global {
  interface Window {
    go?: { app: { Bridge: Bridge } };
    runtime: Runtime;
  }
}

// Wails rejects with a bare string.
const withError = <Value>(call: Promise<Value>) => call.catch((cause: string) => Promise.reject(new Error(cause)));

/** Keeps texts in the data folder. Calls could overtake each other, so one write follows another. */
function keptInFile(bridge: Bridge): { kept: TextStore; ready: Promise<void> } {
  let all = new Map<string, string>();
  let due = false;
  const ready = bridge
    .Kept()
    .then((content) => {
      all = new Map(JSON.parse(content || "[]"));
    })
    .catch(console.error);
  let written = ready;
  const write = async () => {
    due = false;
    await bridge.Keep(JSON.stringify([...all])).catch(console.error);
    await new Promise((rested) => setTimeout(rested, 250));
  };
  const set = (key: string, value?: string) => {
    if (value === undefined) all.delete(key);
    else all.set(key, value);
    if (!due) written = written.then(write);
    due = true;
  };
  return { ready, kept: { keys: () => [...all.keys()], get: (key) => all.get(key), set } };
}

/** Reaches the backend through the methods that Wails binds. */
export function desktopHost(bridge: Bridge, runtime: Runtime): Host {
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden) bridge.Shown().catch(console.error);
  });
  return {
    ...keptInFile(bridge),
    async fetch(request) {
      const { pathname, search } = new URL(request.url);
      const { status, body } = await bridge.Do(request.method, pathname + search, await request.text());
      return new Response(body || null, { status });
    },
    watch(onBatch, onOutage) {
      const start = () =>
        bridge.Watch().catch(() => {
          onOutage("lost");
          setTimeout(start, 1000);
        });
      runtime.EventsOn("batch", onBatch);
      start();
    },
    async onStartFolder(open) {
      runtime.EventsOn("folder", open);
      const path = await bridge.StartFolder();
      // A page that has a route was reloaded, and stays where it is.
      if (path && !location.hash) open(path);
    },
    setTitle: (title) => runtime.WindowSetTitle(title),
    notify: (session, title, body) => withError(bridge.Notify(session, title, body)),
    onNotificationClick: (open) => runtime.EventsOn("session", (id) => id && open(id)),
    onMenu: (run) => runtime.EventsOn("menu", run),
    openLink: (url) => runtime.BrowserOpenURL(url),
    async copyText(text) {
      if (!(await runtime.ClipboardSetText(text))) throw new Error("The clipboard refused the text.");
    },
    saveFile: (name, content) => withError(bridge.SaveFile(name, content)),
    folders: {
      pick: () => bridge.PickFolder(),
      onDrop(open, take) {
        runtime.OnFileDrop(async (_x, _y, paths) => {
          const [first] = paths;
          if (first && (await bridge.IsFolder(first))) open(first);
          else take(paths.map((path) => () => withError(bridge.ReadDropped(path))));
        }, false);
        return () => runtime.OnFileDropOff();
      },
    },
  };
}
