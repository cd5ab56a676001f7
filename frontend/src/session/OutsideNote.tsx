import { ShieldOff } from "lucide-react";
import { ownRules } from "../models/agents";

export function OutsideNote() {
  return (
    <p className="remark dim">
      <ShieldOff className="need" />
      <span>
        <b>An outside agent does this work.</b> {ownRules} Belay’s sandbox does not confine it, and your permissions
        apply only when it asks.
      </span>
    </p>
  );
}
