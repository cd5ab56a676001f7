import { browserHost } from "./browser";
import { desktopHost } from "./desktop";
import type { Batch } from "./types";

/** Why updates have stopped: the server has gone, or it refuses the token. */
export type Outage = "lost" | "denied";

/** All that differs between the native window and a browser. */
export interface Host {
  fetch(request: Request): Promise<Response>;
  /** Delivers batches for as long as the page lives. Each connection begins with an empty one. */
  watch(onBatch: (batch: Batch) => void, onOutage: (outage: Outage) => void): void;
  /** Reports the folder that Belay was started on, if there is one. */
  onStartFolder(open: (path: string) => void): void;
  openLink(url: string): void;
  copyText(text: string): Promise<void>;
  /** Hands the user a file. It resolves to false if they cancel, which only the window can tell. */
  saveFile(name: string, content: string): Promise<boolean>;
  /** Absent in a browser, which never learns a folder's path. */
  folders?: {
    /** Resolves to "" if the user cancels. */
    pick(): Promise<string>;
    onDrop(open: (path: string) => void): () => void;
  };
}

export const host: Host = window.go ? desktopHost(window.go.app.Bridge, window.runtime) : browserHost();
