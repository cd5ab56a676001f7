import { lazy, memo, Suspense, useDeferredValue } from "react";
import "./Markdown.css";

const Rendered = lazy(() => import("./RenderedMarkdown"));

/** A model's words. Parsing yields to input, so a fast stream never delays a press of Stop. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const shown = useDeferredValue(text);
  return (
    <div className="markdown">
      <Suspense fallback={<p className="verbatim">{text}</p>}>
        <Rendered text={shown} />
      </Suspense>
    </div>
  );
});
