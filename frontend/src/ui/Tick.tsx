import { type ReactNode, useId } from "react";
import "./Choices.css";

interface Props {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
  /** What ticking it does. */
  children: ReactNode;
}

/** A checkbox as a tile. */
export function Tick({ label, checked, onChange, children }: Props) {
  const hint = useId();
  return (
    <label className="choice">
      <input
        type="checkbox"
        aria-label={label}
        aria-describedby={hint}
        checked={checked}
        onChange={({ target }) => onChange(target.checked)}
      />
      {label}
      <small id={hint}>{children}</small>
    </label>
  );
}
