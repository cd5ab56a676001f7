package tool

import (
	"context"
	"fmt"

	"belay/internal/base/diff"
	"belay/internal/core/event"
	"belay/internal/host/workspace"
)

// A revision is a change to one file that is worked out but not yet made.
type revision struct {
	before, after string // the text
	format        format
	message       string // for the model
	// unseen is set if the file holds changes that the model has not read. The
	// receipt then has no hash, which would vouch that the model knows the file.
	unseen bool
}

// maxRevisedLines bounds the memory that a revision's diff takes.
const maxRevisedLines = 2_000_000

// revisable refuses a change that would leave, or that starts from, too large a file.
func revisable(path workspace.Path, size, lines int64) error {
	if size > workspace.MaxFileSize || lines > maxRevisedLines {
		return fmt.Errorf(
			"%s is, or would be, past the limit for file tools, which is %d MiB and %d lines. Use the shell for it",
			path, workspace.MaxFileSize>>20, maxRevisedLines)
	}
	return nil
}

// notChanged explains a refusal that keeps a secret safe.
func notChanged(path workspace.Path, cause error) error {
	return fmt.Errorf("%s was not changed: %w", path, cause)
}

// A planner works out the revision of the file at a place, whose folder is open.
type planner func(*Box, *workspace.Folder, place) (revision, error)

// revise makes the action of a tool that changes a file. The revision is worked out
// anew for the run, since an approval may have taken hours.
func (b *Box) revise(name string, session Session, plan planner) Action {
	action := act(func(context.Context) (event.Receipt, error) {
		p := b.place(name, session).toWrite()
		return within(b, p, func(folder *workspace.Folder) (event.Receipt, error) {
			r, err := plan(b, folder, p)
			if err != nil {
				return event.Receipt{}, err
			}
			return b.apply(folder, p, r)
		})
	})
	action.Preview = func() (diff.Change, error) {
		p := b.place(name, session).toWrite()
		return within(b, p, func(folder *workspace.Folder) (diff.Change, error) {
			r, err := plan(b, folder, p)
			return b.change(r), err
		})
	}
	return action.at(b.place(name, session))
}

// change returns a revision's diff, which shows no secret.
func (b *Box) change(r revision) diff.Change {
	return diff.Unified(b.secrets.Redact(r.before), b.secrets.Redact(r.after))
}

func (b *Box) apply(folder *workspace.Folder, p place, r revision) (event.Receipt, error) {
	content := r.format.Encode(r.after)
	if err := folder.Save(p.path, content); err != nil {
		return event.Receipt{}, err
	}
	receipt := event.Receipt{Outcome: event.OK, Output: r.message, Path: p.subject(), Change: b.change(r)}
	if r.unseen {
		receipt.Output += " Other parts of the file have changed since you last read it."
	} else {
		receipt.Hash = hash(content)
	}
	b.Remember(receipt)
	return receipt, nil
}
