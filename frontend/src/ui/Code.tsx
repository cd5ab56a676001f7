import { useMutation } from "@tanstack/react-query";
import { Check, Copy } from "lucide-react";
import { lazy, Suspense, useDeferredValue } from "react";
import { host } from "../api/host";
import { Button } from "./Button";
import { Output } from "./Output";

const Coloured = lazy(() => import("./Coloured"));

/** A block of code. It is drawn plain first, so that colouring never holds up a frame that the user waits for. */
export function Code({ code, language }: { code: string; language?: string }) {
  const text = code.replace(/\n$/, "");
  const colour = useDeferredValue(language, "");
  const copy = useMutation({ mutationFn: () => host.copyText(text) });
  return (
    <div className="code">
      <Output>
        <code>
          <Suspense fallback={text}>{colour ? <Coloured code={text} language={colour} /> : text}</Suspense>
        </code>
      </Output>
      <Button
        variant="quiet"
        aria-label="Copy the code"
        title="Copy the code"
        onClick={() => copy.mutate()}
        onBlur={copy.reset}
        onPointerLeave={copy.reset}
      >
        {copy.isSuccess ? <Check /> : <Copy />}
      </Button>
      <small role="status" className={copy.error ? "bad" : "unseen"}>
        {copy.isSuccess ? "Copied." : copy.error?.message}
      </small>
    </div>
  );
}
