import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import "./Disclosure.css";

interface Props {
  summary: ReactNode;
  startsOpen?: boolean;
  children: ReactNode;
}

/** Its content exists only while it is open, which keeps a long list of them light. */
export function Disclosure({ summary, startsOpen = false, children }: Props) {
  const [open, setOpen] = useState(startsOpen);
  return (
    <details className="disclosure" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="row">
        <ChevronRight className="disclosure-arrow" />
        {summary}
      </summary>
      {open && <div className="disclosure-content">{children}</div>}
    </details>
  );
}
