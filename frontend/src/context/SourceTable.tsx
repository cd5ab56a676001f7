import { ChevronRight } from "lucide-react";
import { useState } from "react";
import type { InstructionChange, InstructionSource } from "../api/types";
import { Button } from "../ui/Button";
import { Disclosure } from "../ui/Disclosure";
import { exact } from "../ui/format";
import { Output } from "../ui/Output";
import { keyOf, reachOf, remarksOn, stateOf } from "./sources";

/** A large repository has hundreds, which would push all else off the screen. */
const rowsAtFirst = 20;

export function SourceTable({ sources, changes }: { sources: InstructionSource[]; changes?: InstructionChange[] }) {
  const [all, setAll] = useState(false);
  const shown = all ? sources : sources.slice(0, rowsAtFirst);
  return (
    <div className="sources">
      <table>
        <thead>
          <tr>
            <th>File</th>
            <th>Applies to</th>
            {changes && <th>State</th>}
            <th className="sources-tokens">Tokens</th>
          </tr>
        </thead>
        <tbody>
          {shown.map((source) => (
            <SourceRow key={keyOf(source)} source={source} changes={changes} />
          ))}
        </tbody>
      </table>
      {shown.length < sources.length && <Button onClick={() => setAll(true)}>Show all {sources.length} files</Button>}
    </div>
  );
}

function SourceRow({ source, changes }: { source: InstructionSource; changes?: InstructionChange[] }) {
  const [open, setOpen] = useState(false);
  const change = changes?.find(({ path, kind }) => path === source.path && kind !== "added");
  return (
    <>
      <tr className="sources-row">
        <td>
          <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
            <ChevronRight className="dim" />
            <code>{source.path}</code>
          </button>
          <small>{remarksOn(source).join(" · ")}</small>
        </td>
        <td>{reachOf(source)}</td>
        {changes && (
          <td>
            <span className="dim">{stateOf(source)}</span> {change && <span className="pill need">{change.kind}</span>}
          </td>
        )}
        <td className="sources-tokens">
          <span className={source.sent ? undefined : "dim"}>{source.same_as ? "–" : exact(source.tokens)}</span>
        </td>
      </tr>
      {open && (
        <tr>
          <td className="sources-detail" colSpan={changes ? 4 : 3}>
            <p className="dim">{source.why_effective}</p>
            {source.text && <Output>{source.text}</Output>}
            <Disclosure summary="SHA-256">
              <code>{source.sha256}</code>
            </Disclosure>
          </td>
        </tr>
      )}
    </>
  );
}
