import { useId } from "react";
import { FieldGroup } from "./Field";
import "./Choices.css";

interface Props<Value> {
  label: string;
  options: { value: Value; label: string; hint?: string }[];
  value: Value;
  onChange: (value: Value) => void;
}

/** Radio buttons as tiles. */
export function Choices<Value extends string>({ label, options, value, onChange }: Props<Value>) {
  const name = useId();
  return (
    <FieldGroup label={label}>
      <div className="choices">
        {options.map((option) => (
          <label key={option.value} className="choice">
            <input
              type="radio"
              name={name}
              aria-label={option.label}
              aria-describedby={option.hint && name + option.value}
              checked={option.value === value}
              onChange={() => onChange(option.value)}
            />
            {option.label}
            {option.hint && <small id={name + option.value}>{option.hint}</small>}
          </label>
        ))}
      </div>
    </FieldGroup>
  );
}
