import { lazy, memo, Suspense, useDeferredValue } from "react";
import "./Markdown.css";

const Rendered = lazy(() => import("./RenderedMarkdown"));

/** A model's words, which are growing while it writes. Parsing yields to input, so a stream never delays Stop. */
export const Markdown = memo(function Markdown({ text, growing = false }: { text: string; growing?: boolean }) {
  const shown = useDeferredValue(text);
  return (
    <div className="markdown">
      <Suspense fallback={<p className="verbatim">{text}</p>}>
        <Rendered text={shown} growing={growing} />
      </Suspense>
    </div>
  );
});
