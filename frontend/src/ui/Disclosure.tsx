import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import "./Disclosure.css";

interface Props {
  summary: ReactNode;
  startsOpen?: boolean;
  onToggle?: (open: boolean) => void;
  children: ReactNode;
}

/** Its content exists only while it is open, which keeps a long list of them light. */
export function Disclosure({ summary, startsOpen = false, onToggle, children }: Props) {
  const [open, setOpen] = useState(startsOpen);
  const toggle = (open: boolean) => {
    setOpen(open);
    onToggle?.(open);
  };
  return (
    <details className="disclosure" open={open} onToggle={(event) => toggle(event.currentTarget.open)}>
      <summary className="row">
        <ChevronRight className="disclosure-arrow" />
        {summary}
      </summary>
      {open && <div className="disclosure-content">{children}</div>}
    </details>
  );
}
