import { Shield, ShieldOff } from "lucide-react";
import { heldToRules } from "../models/agents";

export function OutsideNote({ sandboxed }: { sandboxed: boolean }) {
  return (
    <p className="remark dim">
      {sandboxed ? <Shield /> : <ShieldOff className="need" />}
      <span>
        <b>An outside agent does this work.</b> {heldToRules}{" "}
        {sandboxed ? "Its own sandbox confines its commands." : "Belay’s sandbox does not confine what you allow it."}
      </span>
    </p>
  );
}
