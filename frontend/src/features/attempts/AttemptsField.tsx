import { SelectField } from "../../ui/SelectField";

const options = Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8].map((n) => [n, n === 1 ? "One" : `${n}, side by side`]));

export function AttemptsField({ count, onChange }: { count: number; onChange: (count: number) => void }) {
  return (
    <SelectField
      label="Attempts"
      hint={
        count > 1
          ? "Each has a worktree, and they share the limits on cost and tokens. A pool’s members take turns."
          : "With several, Belay runs each one’s tests on the others’ code, and takes the best."
      }
      options={options}
      value={String(count)}
      onChange={(value) => onChange(Number(value))}
    />
  );
}
