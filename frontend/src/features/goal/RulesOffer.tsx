import { FieldGroup } from "../../ui/Field";

interface Props {
  offered: string[];
  chosen: string[];
  onChange: (rules: string[]) => void;
}

/** Where there is no sandbox, the rules that let a goal run the project's own tools unasked. */
export function RulesOffer({ offered, chosen, onChange }: Props) {
  const all = offered.every((rule) => chosen.includes(rule));
  const toggle = (rule: string, on: boolean) => onChange(on ? [...chosen, rule] : chosen.filter((r) => r !== rule));
  return (
    <FieldGroup label="Commands that may run unasked">
      <label className="choice">
        <input type="checkbox" checked={all} onChange={({ target }) => onChange(target.checked ? offered : [])} />
        All of the project’s own tools
        <small>They run with all your rights, for this work only. Any other command is put off for you.</small>
      </label>
      <div className="offered-rules">
        {offered.map((rule) => (
          <label key={rule} className="row">
            <input
              type="checkbox"
              checked={chosen.includes(rule)}
              onChange={({ target }) => toggle(rule, target.checked)}
            />
            <code>{rule}</code>
          </label>
        ))}
      </div>
    </FieldGroup>
  );
}
