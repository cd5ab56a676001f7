import { Check, CircleAlert, Clock, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "./status";
import "./Notice.css";

const icons: Record<Tone, LucideIcon> = { dim: Info, run: Clock, need: TriangleAlert, ok: Check, bad: CircleAlert };

interface Props {
  tone: Tone;
  title?: string;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone, title, actions, children }: Props) {
  const Icon = icons[tone];
  return (
    <div className={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <Icon />
      <div className="notice-words">
        {title && <b>{title} </b>}
        {children}
      </div>
      {actions && <div className="row notice-actions">{actions}</div>}
    </div>
  );
}

/** An error's message, if there is an error. */
export function ErrorNotice({ error }: { error: Error | null }) {
  return error && <Notice tone="bad">{error.message}</Notice>;
}
