import type { Host } from "./host";
import type { Batch } from "./types";

interface Bridge {
  Do(method: string, url: string, body: string): Promise<{ status: number; body: string }>;
  Watch(): Promise<void>;
  PickFolder(): Promise<string>;
  StartFolder(): Promise<string>;
  SaveFile(name: string, content: string): Promise<boolean>;
}

interface Runtime {
  EventsOn(name: "batch", listener: (batch: Batch) => void): void;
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

/** Reaches the backend through the methods that Wails binds. */
export function desktopHost(bridge: Bridge, runtime: Runtime): Host {
  return {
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
      const path = await bridge.StartFolder();
      // A page that has a route was reloaded, and stays where it is.
      if (path && !location.hash) open(path);
    },
    openLink: (url) => runtime.BrowserOpenURL(url),
    async copyText(text) {
      if (!(await runtime.ClipboardSetText(text))) throw new Error("The clipboard refused the text.");
    },
    // Wails rejects with a bare string.
    saveFile: (name, content) =>
      bridge.SaveFile(name, content).catch((cause: string) => Promise.reject(new Error(cause))),
    folders: {
      pick: () => bridge.PickFolder(),
      onDrop(open) {
        runtime.OnFileDrop((_x, _y, [path]) => path && open(path), false);
        return () => runtime.OnFileDropOff();
      },
    },
  };
}
