import type { ReactNode } from "react";
import "./Page.css";

/** A screen that is one scrolling column. */
export function Page({ title, aside, children }: { title: string; aside?: ReactNode; children: ReactNode }) {
  return (
    <div className="page">
      <div className="page-column">
        <div className="row">
          <h1 className="grow">{title}</h1>
          {aside}
        </div>
        {children}
      </div>
    </div>
  );
}
