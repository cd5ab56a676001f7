import { ImageIcon, X } from "lucide-react";
import type { ToolResult } from "../api/types";
import { Disclosure } from "../ui/Disclosure";
import { plural } from "../ui/format";
import { Diff, Output } from "../ui/Output";
import { labelOf, trouble } from "./tools";

export function ToolLine({ result }: { result: ToolResult }) {
  const { tool, subject, change, output, permission, images = [] } = result;
  const problem = trouble(result);
  const summary = (
    <>
      <span className="tool-name clip">{labelOf(tool)}</span>
      {subject && subject !== tool && <code className="clip">{subject}</code>}
      {change && (
        <span className="outcome">
          <span className="ok">+{change.added}</span>
          <span className="bad">−{change.removed}</span>
        </span>
      )}
      {images.length > 0 && (
        <span className="outcome">
          <ImageIcon />
          {plural(images.length, "image")}
        </span>
      )}
      {problem && (
        <span className="outcome bad">
          <X />
          {problem}
        </span>
      )}
    </>
  );
  return (
    <Disclosure summary={summary}>
      {change?.diff ? (
        <Diff diff={change.diff} />
      ) : (
        <Output>
          {tool === "shell" && <span className="dim">{`$ ${subject}\n`}</span>}
          {output || "No output."}
        </Output>
      )}
      {permission && <small className="verbatim">Permission: {permission}</small>}
    </Disclosure>
  );
}
