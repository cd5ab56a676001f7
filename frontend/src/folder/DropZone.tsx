import { FolderOpen } from "lucide-react";
import { useEffect, useState } from "react";
import { host } from "../api/host";
import { openFolder } from "../shell/route";
import { FolderChooser } from "./FolderChooser";
import "./folder.css";

// WebKitGTK reports files as a list of addresses.
const carriesFiles = (event: DragEvent) =>
  event.dataTransfer?.types.some((type) => type === "Files" || type === "text/uri-list") ?? false;

/** Takes a folder dropped anywhere in the window. */
export function DropZone() {
  const [state, setState] = useState<"idle" | "hovering" | "choosing">("idle");

  useEffect(() => {
    const listening = new AbortController();
    const on = <Name extends keyof WindowEventMap>(name: Name, listener: (event: WindowEventMap[Name]) => void) =>
      window.addEventListener(name, listener, { signal: listening.signal });
    const leave = () => setState((now) => (now === "hovering" ? "idle" : now));

    // A dragged link would look like a file.
    on("dragstart", (event) => event.preventDefault());
    on("dragenter", (event) => carriesFiles(event) && setState("hovering"));
    on("dragleave", (event) => event.target instanceof Element && event.target.matches(".drop-overlay") && leave());
    on("pointermove", leave);
    // Unless both of these are cancelled, the web view navigates to what was dropped.
    on("dragover", (event) => event.preventDefault());
    on("drop", (event) => {
      event.preventDefault();
      if (carriesFiles(event)) setState(host.folders ? "idle" : "choosing");
    });
    const stopNative = host.folders?.onDrop((path) => {
      leave();
      openFolder(path);
    });
    return () => {
      listening.abort();
      stopNative?.();
    };
  }, []);

  if (state === "choosing") {
    const note = "A browser does not tell Belay where a dropped folder is. Type its path or find it below.";
    return <FolderChooser note={note} onPick={openFolder} onClose={() => setState("idle")} />;
  }
  return (
    state === "hovering" && (
      <div className="drop-overlay">
        <p>
          <FolderOpen />
          {host.folders ? "Drop a folder to start a goal in it" : "Drop to pick a folder"}
        </p>
      </div>
    )
  );
}
