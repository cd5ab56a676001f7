import { useMutation } from "@tanstack/react-query";
import { Check, Copy } from "lucide-react";
import { host } from "../api/host";
import { Button } from "./Button";
import { showToast } from "./Toast";

/** Unless it is `worded`, it shows only an icon. */
export function CopyButton({ label, text, worded }: { label: string; text: string; worded?: boolean }) {
  const copy = useMutation({ mutationFn: () => host.copyText(text), onError: (error) => showToast(error) });
  return (
    <Button
      variant={worded ? "plain" : "quiet"}
      aria-label={label}
      title={worded ? text : label}
      onClick={() => copy.mutate()}
      onBlur={copy.reset}
      onPointerLeave={copy.reset}
    >
      {copy.isSuccess ? <Check /> : <Copy />}
      {worded && label}
    </Button>
  );
}
