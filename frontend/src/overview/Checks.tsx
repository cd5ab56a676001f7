import { Fragment } from "react";
import type { Session } from "../api/types";
import { Card } from "../ui/Card";
import { CheckOutcome } from "../ui/CheckOutcome";
import { ago } from "../ui/format";
import { useNow } from "../ui/hooks";
import { Output } from "../ui/Output";

const notRun = <span className="dim">not run</span>;

export function Checks({ session: { check_results: rows, checked_at } }: { session: Session }) {
  const now = useNow(15_000);
  if (rows.length === 0) {
    return (
      <Card title="Checks">
        <p className="dim">This goal has no checks, so nothing confirms the result. Edit the goal to add one.</p>
      </Card>
    );
  }
  return (
    <Card title="Checks" aside={checked_at && <small>run by Belay, {ago(checked_at, now)}</small>}>
      <table className="checks">
        <thead>
          <tr>
            <th>Command</th>
            <th className="checks-outcome">At the start</th>
            <th className="checks-outcome">Now</th>
          </tr>
        </thead>
        <tbody>
          {rows.map(({ command, at_start, latest }) => (
            <Fragment key={command}>
              <tr className="checks-row">
                <td>
                  <code>{command}</code>
                </td>
                <td>{at_start ? <CheckOutcome result={at_start} tense="past" muted /> : notRun}</td>
                <td>{latest ? <CheckOutcome result={latest} tense="present" /> : notRun}</td>
              </tr>
              {latest && latest.outcome !== "passed" && (
                <tr>
                  <td colSpan={3}>
                    <Output>{latest.output || `No output. Exit code ${latest.exit_code}.`}</Output>
                  </td>
                </tr>
              )}
            </Fragment>
          ))}
        </tbody>
      </table>
    </Card>
  );
}
