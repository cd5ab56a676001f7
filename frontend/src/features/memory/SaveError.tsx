import { hasCode } from "../../api/error";
import { Button } from "../../ui/Button";
import { Notice } from "../../ui/Notice";

interface Props {
  error: Error | null;
  /** Labels the button that tries again with secrets removed. */
  redactLabel: string;
  onRedact: () => void;
}

/** Why memory was not written. Where the backend names a flag of the command line, the window has a control. */
export function SaveError({ error, redactLabel, onRedact }: Props) {
  if (!error) return null;
  const holdsSecret = hasCode(error, "secret");
  return (
    <div ref={scrollIntoView}>
      <Notice tone="bad" actions={holdsSecret && <Button onClick={onRedact}>{redactLabel}</Button>}>
        {error.message}
      </Notice>
    </div>
  );
}

/** A ref for a notice at the end of a form, which a short window would otherwise hide. */
export function scrollIntoView(element: HTMLElement | null) {
  element?.scrollIntoView({ block: "center" });
}
