import type { ReactNode } from "react";
import "./Output.css";

/** Text from a command or a file, as it is. */
export function Output({ children }: { children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit lets the keyboard scroll only what can take focus
    <pre className="output" tabIndex={0}>
      {children}
    </pre>
  );
}

const tones: Record<string, string> = { "+": "ok", "-": "bad", "@": "dim", "\\": "dim" };

/** Unified hunks, coloured by each line's sign. */
export function Diff({ diff }: { diff: string }) {
  const lines = diff.replace(/\n$/, "").split("\n");
  return (
    <Output>
      {lines.map((line, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the lines of a diff never move
        <span key={index} className={`diff-line ${tones[line.charAt(0)] ?? ""}`}>
          {line}
        </span>
      ))}
    </Output>
  );
}
