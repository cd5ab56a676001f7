package event

import "time"

// Baseline is the workspace as a goal found it. It is frozen before the first
// change, and stays through edits, forks and resumes.
type Baseline struct {
	Snapshot string `json:"snapshot"`
	// FrozenAt tells the ignored files that were there from those made since.
	FrozenAt time.Time `json:"frozen_at,omitzero"`
	// IgnoredTests are test files in ignored folders, which no snapshot holds.
	IgnoredTests []string `json:"ignored_tests,omitempty"`
}

// CrossCheck is what Belay found in scratch copies, once every check had passed
// in the workspace. A run that was not needed has no results.
type CrossCheck struct {
	// Obstacle says why the work could not be cross-checked, in a sentence.
	Obstacle     string   `json:"obstacle,omitempty"`
	ChangedTests []string `json:"changed_tests,omitempty"` // paths of test files that were added, changed or removed

	Control       []CheckResult `json:"control,omitempty"`        // the final files
	OriginalTests []CheckResult `json:"original_tests,omitempty"` // new code, starting test files
	OldCode       []CheckResult `json:"old_code,omitempty"`       // starting code, final test files
	// Excused are the commands that name a test which did not exist at the start,
	// so that failing with the original tests says nothing against them.
	Excused []string `json:"excused,omitempty"`
}
