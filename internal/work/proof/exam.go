package proof

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"belay/internal/base/diff"
	"belay/internal/base/disk"
	"belay/internal/core/event"
	"belay/internal/host/process"
	"belay/internal/host/replica"
	"belay/internal/host/snapshot"
	"belay/internal/work/proof/testfiles"
)

// These bound the examiner's tests, which the log holds.
const (
	maxExamFiles = 10
	maxExamBytes = 64 << 10
	maxEarlier   = 3 // examiners
)

// ExamInput is what an examiner is given. An examiner is a second model session that writes
// tests of its own for the work.
type ExamInput struct {
	Shell    process.Options // for commands in its copy, which is their Dir
	Checks   []string        // as they are to be run there
	Changes  []FileDiff
	Evidence event.Evidence
	Earlier  []event.ExamFile // tests that the solver has seen
}

// FileDiff is the work's change to one file.
type FileDiff struct {
	Path, Diff string
	IsTest     bool
}

// ExamReport is what an examiner says. Belay believes none of it unchecked.
type ExamReport struct {
	Child   string
	Asked   []Requirement
	Command string
}

// Requirement is one thing that the objective asks, with the tests that are said to show it.
type Requirement struct {
	What     string
	Tests    []string
	Testable bool
}

// exam returns the examiner's findings on the final files, or nil if there is none.
func (t *trials) exam(ctx context.Context, found event.CrossCheck) *event.Exam {
	var earlier []event.ExamBatch
	var same bool
	if last := t.LastExam; last != nil {
		same, _ = t.Files.Same(snapshot.ID(last.Snapshot), t.Final) // what is no longer kept is not the same
		// An examiner that named a test which is not there may only have slipped.
		slipped := slices.ContainsFunc(last.Asked, func(a event.Asked) bool { return len(a.Unknown) > 0 })
		if same && (last.Problem == "" && (!slipped || last.Dismissed) || t.Examine == nil) {
			return last
		}
		// The tests that there are come first. Without an examiner, they are all there is.
		again := t.rerun(ctx, *last)
		if again.Fails() || t.Examine == nil {
			return &again
		}
		earlier = again.Batches()
		if len(again.Failures) > 0 { // the user has dismissed those
			earlier = again.Earlier
		}
	}
	if t.Examine == nil {
		return nil
	}
	earlier = first(maxEarlier, earlier)
	exam, err := t.freshExam(ctx, found, earlier)
	if same && t.LastExam.Problem == "" && (err != nil || len(exam.Asked) == 0) {
		return t.LastExam // a second look that fails takes nothing back
	}
	if err != nil {
		exam = event.Exam{Child: exam.Child, Snapshot: string(t.Final), Problem: err.Error()}
	}
	exam.Earlier = earlier
	return &exam
}

// rerun runs the tests of an exam, and of those before it, on the final files.
func (t *trials) rerun(ctx context.Context, exam event.Exam) event.Exam {
	exam.Outdated = exam.Outdated || t.changedSince(ctx, exam)
	exam.Snapshot = string(t.Final)
	batches, failedBefore := exam.Batches(), exam.Failures
	exam.Failures = nil
	for i, batch := range slices.Backward(batches) {
		results, err := t.runExamTests(ctx, batch.Files, batch.Command)
		isLatest := i == len(batches)-1
		if ran := len(results.passed)+len(results.failed) > 0; isLatest && (err != nil || !ran && t.Examine == nil) {
			exam.Failures = failedBefore // what failed has not been seen to pass
			return exam
		}
		if isLatest || len(results.failed) > 0 {
			exam.Passed, exam.Failures = len(results.passed), results.failures()
		}
		if len(results.failed) > 0 {
			exam.Files, exam.Command = batch.Files, batch.Command
			exam.Earlier = slices.Delete(slices.Clone(batches), i, i+1)
			exam.Dismissed = exam.Dismissed && len(failedBefore) > 0 && isLatest // a new failure was never dismissed
			return exam
		}
	}
	exam.Asked = slices.Clone(exam.Asked)
	for i, asked := range exam.Asked {
		if asked.Showing == event.ShownFalse && exam.Passed > 0 {
			exam.Asked[i].Showing = event.Shown
		}
	}
	return exam
}

// changedSince reports whether the files differ from those of an exam by more than its own tests.
func (t *trials) changedSince(ctx context.Context, exam event.Exam) bool {
	changes, err := t.Files.Changes(ctx, snapshot.ID(exam.Snapshot), t.Final)
	own := exam.AllFiles()
	return err != nil || slices.ContainsFunc(changes, func(c snapshot.FileChange) bool {
		return !replica.IsCache(c.Path) &&
			!slices.ContainsFunc(own, func(f event.ExamFile) bool { return f.Path == c.Path })
	})
}

func (t *trials) freshExam(ctx context.Context, found event.CrossCheck, earlier []event.ExamBatch) (event.Exam, error) {
	exam := event.Exam{Snapshot: string(t.Final)}
	t.announce(event.ChecksStart{Trial: event.Examining})
	runner, err := t.prepare(ctx, event.Control)
	if err != nil {
		return exam, err
	}
	input := ExamInput{Shell: runner.Shell, Changes: t.diffs(), Evidence: found.Evidence}
	for _, c := range t.checks {
		input.Checks = append(input.Checks, t.copy.Command(c.command))
	}
	input.Earlier = event.Exam{Earlier: earlier}.AllFiles()
	began := time.Now()
	report, err := t.Examine(ctx, input)
	exam.Child = report.Child
	if err != nil {
		return exam, err
	}

	exam.Files = t.writtenTests(began, report.Command)
	if len(exam.Files) > 0 {
		exam.Command = strings.ReplaceAll(report.Command, t.copy.Workspace, ".")
	}
	results, err := t.runExamTests(ctx, exam.Files, exam.Command)
	if err != nil {
		return exam, err
	}
	exam.Files, exam.Passed, exam.Failures = results.files, len(results.passed), results.failures()
	for _, requirement := range report.Asked {
		exam.Asked = append(exam.Asked, t.verify(requirement, results))
	}
	if len(exam.Asked) == 0 && exam.Passed+len(exam.Failures) == 0 {
		return exam, errors.New("The examiner said nothing that Belay could use, and wrote no test that runs.")
	}
	return exam, nil
}

func (s *changeSet) diffs() (all []FileDiff) {
	for _, c := range s.changes {
		if c.IsCode() || c.IsTest() {
			all = append(all, FileDiff{
				c.Path, diff.Unified(s.start.text(c.Path), s.final.text(c.Path)).Diff, !c.IsCode(),
			})
		}
	}
	return all
}

// writtenTests returns the new test files in the copy, and any new script that its command runs.
// Whatever else the examiner
// did there, to the source, the existing tests or the way they are run, is dropped.
func (t *trials) writtenTests(since time.Time, command string) (files []event.ExamFile) {
	dir, size := t.copy.Workspace, 0
	// What cannot be read is not a test that could be run.
	_ = fs.WalkDir(os.DirFS(dir), ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || file == ".":
			return nil //nolint:nilerr // as above
		case entry.IsDir() &&
			(entry.Name() == ".git" || replica.IsCache(file) || replica.IsDependency(dir, file) ||
				replica.IsBuildTree(filepath.Join(dir, file))):
			return fs.SkipDir
		case !entry.Type().IsRegular() || t.final.Has(file) || disk.Exists(filepath.Join(t.dir, file)):
			return nil
		case t.rules.IsOwnScript(file, scriptName().FindAllString(command, -1)):
		case !t.rules.OnlyTests(file) || t.rules.Classify(file).Kind != testfiles.Test:
			return nil
		}
		info, err := entry.Info()
		if err != nil || info.ModTime().Before(since.Add(-time.Second)) || size+int(info.Size()) > maxExamBytes ||
			len(files) == maxExamFiles {
			return nil //nolint:nilerr // as above
		}
		data, err := os.ReadFile(filepath.Join(dir, file))
		// The log keeps a test as it is, to run it again, so one that holds a secret is dropped.
		if err == nil && !snapshot.IsBinary(data) && !t.workspace.Secrets.HoldsKnown(string(data)) {
			files, size = append(files, event.ExamFile{Path: file, Content: string(data)}), size+len(data)
		}
		return nil
	})
	return files
}
