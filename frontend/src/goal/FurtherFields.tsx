import { useId } from "react";
import { Disclosure } from "../ui/Disclosure";
import { Field, literal } from "../ui/Field";
import { LimitField } from "./LimitField";
import type { Terms } from "./terms";

/** The terms that most goals leave alone. They are open if any is set, so that none applies unseen. */
export function FurtherFields({ terms, onChange }: { terms: Terms; onChange: (terms: Terms) => void }) {
  const hint = useId();
  const { cost, tokens, minutes, protect, testsMayChange } = terms;
  const change = (part: Partial<Terms>) => onChange({ ...terms, ...part });
  return (
    <Disclosure
      summary="More limits, and rules for tests"
      startsOpen={Boolean(cost || tokens || minutes || protect || testsMayChange)}
    >
      <div className="stack">
        <div className="fields-row">
          <LimitField
            label="Cost limit"
            hint="In US dollars."
            step="any"
            value={cost}
            onChange={(cost) => change({ cost })}
          />
          <LimitField
            label="Token limit"
            hint="Cached ones do not count."
            value={tokens}
            onChange={(tokens) => change({ tokens })}
          />
          <LimitField
            label="Time limit"
            hint="In minutes of work."
            step="any"
            value={minutes}
            onChange={(minutes) => change({ minutes })}
          />
        </div>
        <Field label="Protected files" hint="One pattern a line. They count as tests, beside those that Belay finds.">
          {(control) => (
            <textarea
              {...control}
              {...literal}
              className="input input-code"
              rows={2}
              placeholder="expected/**"
              value={protect}
              onChange={({ target }) => change({ protect: target.value })}
            />
          )}
        </Field>
        <label className="choice">
          <input
            type="checkbox"
            aria-label="Tests may change"
            aria-describedby={hint}
            checked={testsMayChange}
            onChange={({ target }) => change({ testsMayChange: target.checked })}
          />
          Tests may change
          <small id={hint}>
            For refactors and new behaviour. If the original tests then fail, the goal ends unproven without asking you.
          </small>
        </label>
      </div>
    </Disclosure>
  );
}
