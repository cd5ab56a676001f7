package view

import (
	"cmp"
	"slices"

	"belay/internal/event"
	"belay/internal/session"
)

// CheckRow is one check with its results, where it has been run.
type CheckRow struct {
	Command string             `json:"command"`
	AtStart *event.CheckResult `json:"at_start,omitempty"`
	Latest  *event.CheckResult `json:"latest,omitempty"`

	Control       *event.CheckResult `json:"control,omitempty" doc:"The final files, in a scratch copy."`
	OriginalTests *event.CheckResult `json:"original_tests,omitempty" doc:"The new code with the starting test files."`
	OldCode       *event.CheckResult `json:"old_code,omitempty" doc:"The starting code with the final test files."`
	Excused       bool               `json:"excused,omitempty" doc:"It names a test that is new, so failing with the original tests does not count."`
}

// Proof is what stands behind the latest results of the checks.
type Proof struct {
	Stale        bool     `json:"stale" doc:"The files have changed since."`
	ChangedTests []string `json:"changed_tests"`
	From         string   `json:"from_snapshot,omitempty" doc:"The goal's baseline, to diff those files against."`
	To           string   `json:"to_snapshot,omitempty" doc:"The files that the results belong to."`
}

func proofOf(p session.Progress) Proof {
	return Proof{
		ChangedTests: orEmpty(cmp.Or(p.Cross, &event.CrossCheck{}).ChangedTests),
		From:         cmp.Or(p.Baseline, &event.Baseline{}).Snapshot, To: p.CheckedOn,
	}
}

func checkRows(s session.State) []CheckRow {
	find := func(results []event.CheckResult, command string) *event.CheckResult {
		if i := slices.IndexFunc(results, func(r event.CheckResult) bool { return r.Command == command }); i >= 0 {
			return &results[i]
		}
		return nil
	}
	rows, cross := []CheckRow{}, cmp.Or(s.Progress.Cross, &event.CrossCheck{})
	for _, check := range s.Goal.Checks {
		c := check.Command
		rows = append(rows, CheckRow{
			Command: c, AtStart: find(s.Progress.AtStart, c), Latest: find(s.Progress.Latest, c),
			Control: find(cross.Control, c), OriginalTests: find(cross.OriginalTests, c), OldCode: find(cross.OldCode, c), Excused: slices.Contains(cross.Excused, c),
		})
	}
	return rows
}
