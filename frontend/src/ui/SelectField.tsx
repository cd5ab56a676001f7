import { Field } from "./Field";

interface Props<Value extends string> {
  label: string;
  hint?: string;
  /** The words for each value, in the order to offer them. */
  options: Record<Value, string>;
  value: Value;
  onChange: (value: Value) => void;
}

export function SelectField<Value extends string>({ label, hint, options, value, onChange }: Props<Value>) {
  return (
    <Field label={label} hint={hint}>
      {(control) => (
        <select {...control} className="input" value={value} onChange={({ target }) => onChange(target.value as Value)}>
          {Object.entries<string>(options).map(([option, words]) => (
            <option key={option} value={option}>
              {words}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}
