import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import "./Disclosure.css";

/** Its content exists only while it is open, which keeps a long list of them light. */
export function Disclosure({ summary, children }: { summary: ReactNode; children: ReactNode }) {
  const [open, setOpen] = useState(false);
  return (
    <details className="disclosure" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="row">
        <ChevronRight className="disclosure-arrow" />
        {summary}
      </summary>
      {open && <div className="disclosure-content">{children}</div>}
    </details>
  );
}
