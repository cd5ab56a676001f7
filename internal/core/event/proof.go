package event

import (
	"slices"
	"strings"
	"time"
)

// Baseline is the workspace as a goal found it. It is frozen before the first
// change, and stays through edits, forks and resumes. Only what others change moves it.
type Baseline struct {
	payload
	// HasWork says that the goal began with earlier work on top of these files, which counts as its own.
	HasWork  bool   `json:"has_work,omitempty"`
	Snapshot string `json:"snapshot"`
	// FrozenAt tells the ignored files that were there from those made since.
	FrozenAt time.Time `json:"frozen_at,omitzero"`
	// IgnoredTests are test files in ignored folders, which no snapshot holds.
	IgnoredTests []string `json:"ignored_tests,omitempty"`

	Problem string `json:"problem,omitempty"` // why there is no snapshot
	Commit  string `json:"commit,omitempty"`  // Git's HEAD
	Clean   bool   `json:"clean,omitempty"`   // there is no snapshot, but the files were the commit's

	// Others are files that someone else changed during the goal. Snapshot has those
	// changes in it, so that they earn the goal nothing. Lately are the latest of them.
	Others []string `json:"others,omitempty"`
	Lately []string `json:"lately,omitempty"`

	// Base is the Git revision that the user named, where the work was there
	// already and Belay is only to prove it.
	Base string `json:"base,omitempty"`
}

// Trial is one of the runs of the checks in a scratch copy.
type Trial string

// The trials.
const (
	Control       Trial = "control"        // the final files
	Beginning     Trial = "beginning"      // the starting files
	OriginalTests Trial = "original_tests" // new code, starting test files
	OldCode       Trial = "old_code"       // starting code, final test files
	Examining     Trial = "examining"      // the final files, in the examiner's hands
	ExamTests     Trial = "exam_tests"     // the final files, and the examiner's tests
)

// Describe names the files of a trial.
func (t Trial) Describe() string {
	switch t {
	case Beginning:
		return "the starting files"
	case OriginalTests:
		return "the original tests"
	case OldCode:
		return "the old code"
	case Examining, ExamTests:
		return "the examiner's tests"
	default:
		return "the final files"
	}
}

// CrossCheck is what Belay found in a scratch copy, once every check had passed
// in the workspace. A trial that was not needed has no results.
type CrossCheck struct {
	// Obstacle says why the work could not be cross-checked, in a sentence.
	Obstacle     string   `json:"obstacle,omitempty"`
	ChangedTests []string `json:"changed_tests,omitempty"` // paths of test files that were added, changed or removed
	NoCode       bool     `json:"no_code,omitempty"`       // nothing else changed

	Others    []string `json:"others,omitempty"`     // files whose changes were not the goal's
	HeadMoved bool     `json:"head_moved,omitempty"` // to commits that were not made during the goal

	Beginning     []CheckResult `json:"beginning,omitempty"`
	Control       []CheckResult `json:"control,omitempty"`
	OriginalTests []CheckResult `json:"original_tests,omitempty"`
	OldCode       []CheckResult `json:"old_code,omitempty"`
	// Excused are the commands that name a test which did not exist at the start,
	// so that failing with the original tests says nothing against them.
	Excused []string `json:"excused,omitempty"`

	Evidence Evidence `json:"evidence,omitzero"`
	Exam     *Exam    `json:"exam,omitempty"` // if the proof would stand, and the examiner is on
	// Unchecked says that tests were edited, and the obstacle hides to what effect.
	Unchecked bool `json:"unchecked,omitempty"`
	// Sound says that whatever was changed or removed passed at the start, and
	// that what was changed now fails on the old code.
	Sound bool `json:"sound,omitempty"`
	// Provable says that nothing but the user's acceptance stands between the work and its proof.
	Provable bool `json:"provable,omitempty"`
	// Digest stands for the changes to the tests, so that accepting them covers no others.
	Digest string `json:"digest,omitempty"`
}

// Broken returns the failures with the original tests that count against the work.
func (c CrossCheck) Broken() []CheckResult {
	return slices.DeleteFunc(slices.Clone(c.OriginalTests), func(r CheckResult) bool {
		return c.Obstacle != "" || r.Outcome == CheckPassed || slices.Contains(c.Excused, r.Command)
	})
}

// DependsOnTestChanges reports whether the pass may depend on tests that changed or did not run.
func (c CrossCheck) DependsOnTestChanges() bool {
	return c.Unchecked || len(c.Broken()) > 0 || len(c.Evidence.Gone) > 0
}

// KeepsBehaviour reports whether the code changed, and every test is as it was.
func (c CrossCheck) KeepsBehaviour() bool {
	e := c.Evidence
	return !c.NoCode && e.Kept > 0 && len(e.Changed) == 0 && e.GoneCount == 0 && !e.Shows()
}

// NotCredited says in a sentence which changes were not the goal's, if any.
func (c CrossCheck) NotCredited() string {
	const named = 5
	if len(c.Others) == 0 {
		return ""
	}
	files := strings.Join(c.Others[:min(named, len(c.Others))], ", ")
	if len(c.Others) > named {
		files += " and more"
	}
	if c.HeadMoved {
		return "Git's HEAD moved to work that was there already, and the goal gets no credit for that: " + files + "."
	}
	return "Someone else changed files meanwhile, and the goal gets no credit for that: " + files + "."
}

// WithoutExaminer returns the cross-check with the examiner's findings dismissed.
func (c CrossCheck) WithoutExaminer() CrossCheck {
	if c.Exam != nil {
		dismissed := *c.Exam
		dismissed.Dismissed = true
		c.Exam = &dismissed
	}
	return c
}
