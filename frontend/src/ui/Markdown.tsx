import { memo, useDeferredValue } from "react";
import Rendered from "./RenderedMarkdown";
import "./Markdown.css";

/** A model's words, which are growing while it writes. Parsing yields to input, so a stream never delays Stop. */
export const Markdown = memo(function Markdown({ text, growing = false }: { text: string; growing?: boolean }) {
  const shown = useDeferredValue(text);
  return (
    <div className="markdown">
      <Rendered text={shown} growing={growing} />
    </div>
  );
});
