import { queryOptions, useQuery } from "@tanstack/react-query";
import { memo, useDeferredValue } from "react";
import "./Markdown.css";

/** The parser is left out of the start. It is not a lazy component, since React holds those back for 300 ms. */
export const rendererQuery = queryOptions({
  queryKey: ["renderer"],
  queryFn: () => import("./RenderedMarkdown"),
  staleTime: "static",
  gcTime: Number.POSITIVE_INFINITY,
});

/** A model's words, which are growing while it writes. Parsing yields to input, so a stream never delays Stop. */
export const Markdown = memo(function Markdown({ text, growing = false }: { text: string; growing?: boolean }) {
  const Rendered = useQuery(rendererQuery).data?.default;
  const shown = useDeferredValue(text);
  return (
    <div className="markdown">
      {Rendered ? <Rendered text={shown} growing={growing} /> : <p className="verbatim">{text}</p>}
    </div>
  );
});
