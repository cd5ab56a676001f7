import type { ComponentProps } from "react";
import { Field } from "./Field";

interface Props extends Pick<ComponentProps<"input">, "min" | "step" | "placeholder" | "required"> {
  label: string;
  hint?: string;
  value: string;
  onChange: (value: string) => void;
}

export function LimitField({ label, hint, onChange, ...input }: Props) {
  const needsWhole = input.step !== "any" && !Number.isInteger(Number(input.value));
  const isLow = input.value !== "" && Number(input.value) < Number(input.min ?? 0);
  const error = needsWhole
    ? "This must be a whole number."
    : isLow
      ? `This must be at least ${input.min ?? 0}.`
      : undefined;
  return (
    <Field label={label} hint={hint} error={error}>
      {(control) => (
        <input
          {...control}
          className="input"
          type="number"
          min={0}
          placeholder="No limit"
          {...input}
          onChange={({ target }) => onChange(target.value)}
        />
      )}
    </Field>
  );
}
