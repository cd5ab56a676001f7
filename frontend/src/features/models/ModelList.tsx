import type { Setup } from "../../api/types";
import { Button } from "../../ui/Button";
import { FieldGroup } from "../../ui/Field";
import { ReorderableList } from "../../ui/ReorderableList";
import { ModelInput } from "./ModelInput";
import type { Row } from "./rows";

interface Props {
  label: string;
  hint?: string;
  /** What one row is called. */
  noun: "Model" | "Channel";
  setup: Setup;
  rows: Row[];
  onChange: (rows: Row[]) => void;
}

/** Models in an order that matters. */
export function ModelList({ label, hint, noun, setup, rows, onChange }: Props) {
  const add = () => onChange([...rows, { key: Math.max(0, ...rows.map(({ key }) => key)) + 1, name: "", added: true }]);
  return (
    <FieldGroup label={label} className="model-list">
      {hint && <small>{hint}</small>}
      <ReorderableList
        label={label}
        items={rows}
        keyOf={({ key }) => key}
        nameOf={({ name }) => name || "the empty line"}
        onOrder={onChange}
        onRemove={(row) => onChange(rows.filter((other) => other !== row))}
      >
        {(row, index) => (
          <ModelInput
            noPools
            withAgents={noun === "Model"}
            aria-label={`${noun} ${index + 1}`}
            placeholder="Pick a model, or type its name"
            autoFocus={row.added}
            setup={setup}
            value={row.name}
            onChange={(name) => onChange(rows.with(index, { ...row, name }))}
          />
        )}
      </ReorderableList>
      <Button onClick={add}>Add a {noun.toLowerCase()}</Button>
    </FieldGroup>
  );
}
