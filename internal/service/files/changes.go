package files

import (
	"bytes"
	"context"

	"belay/internal/base/diff"
	"belay/internal/base/fault"
	"belay/internal/core/session"
	"belay/internal/host/snapshot"
	"belay/internal/service/recording"
	"belay/internal/service/view"
)

// Span is the input of Checkpoints.Changes.
type Span struct {
	From session.Moment `query:"from" doc:"Default: the session's start."`
	To   session.Moment `query:"to" doc:"Default: the files as they are now."`
}

// Changes lists the files that differ between two moments.
func (o Checkpoints) Changes(ctx context.Context, id session.ID, span Span) (view.Changes, error) {
	changes, err := o.files.Span(ctx, id, span.From, span.To)
	if err != nil || span != (Span{}) {
		return changes, err
	}
	theirs, err := o.files.OthersSinceStart(ctx, id, changes.To)
	for _, file := range changes.Files {
		if theirs[file.Path] {
			changes.Others = append(changes.Others, file.Path)
		}
	}
	return changes, err
}

// FileSpan names one file in two snapshots.
type FileSpan struct {
	From snapshot.ID `query:"from_snapshot" json:"from_snapshot" required:"true"`
	To   snapshot.ID `query:"to_snapshot" json:"to_snapshot" required:"true"`
	Path string      `query:"path" json:"path" required:"true"`
}

func readBoth(f recording.Files, span FileSpan) (before, after snapshot.File, err error) {
	before, err = f.Read(span.From, span.Path)
	if err != nil {
		return before, after, err
	}
	after, err = f.Read(span.To, span.Path)
	return before, after, err
}

// FileDiff returns the hunks of one changed file.
func (o Checkpoints) FileDiff(_ context.Context, span FileSpan) (view.FileDiff, error) {
	before, after, err := readBoth(o.files, span)
	return view.OfFile(span.Path, before, after), err
}

// Reversion is the input of Checkpoints.Revert.
type Reversion struct {
	FileSpan
	Hunk *int `json:"hunk,omitempty" minimum:"0" doc:"Counted from 0. Default: the whole file."`
}

// Revert undoes the change to one file, or one hunk of it, provided that the
// file is still as the user saw it.
func (o Checkpoints) Revert(ctx context.Context, id session.ID, in Reversion) (view.Restoration, error) {
	files := o.files
	s, err := o.store.State(id)
	if err != nil {
		return view.Restoration{}, err
	}
	before, seen, err := readBoth(files, in.FileSpan)
	if err != nil {
		return view.Restoration{}, err
	}
	wanted, err := reverted(in, before, seen)
	if err != nil {
		return view.Restoration{}, err
	}
	return o.rewrite(ctx, rewriting{
		Consent: Consent{Confirm: true}, session: s, dir: s.Workspace, what: "reverting " + in.Path,
		plan: towards(files, func(current snapshot.ID) (snapshot.ID, error) {
			now, err := files.Read(current, in.Path)
			if err != nil {
				return "", err
			}
			if now.Exists != seen.Exists || !bytes.Equal(now.Data, seen.Data) {
				return "", fault.New(fault.Stale, "%s has changed since that diff. Nothing was done; look at it again.",
					in.Path)
			}
			return files.With(current, in.Path, wanted)
		}),
	})
}

func reverted(in Reversion, before, after snapshot.File) (snapshot.File, error) {
	switch {
	case before.Skipped != "":
		return before, fault.New(fault.Invalid, "The earlier snapshot left %s out, so there is nothing to go back to.",
			in.Path)
	case !before.Exists && !after.Exists:
		return before, fault.New(fault.NotFound, "Neither snapshot has a file %s.", in.Path)
	case in.Hunk == nil:
		return before, nil
	}
	text, err := diff.Revert(string(before.Data), string(after.Data), *in.Hunk)
	if err != nil {
		return before, fault.New(fault.Invalid, "That part of %s cannot be reverted: %w.", in.Path, err)
	}
	if !before.Exists || !after.Exists { // its one hunk is the whole file
		return before, nil
	}
	after.Data = []byte(text)
	return after, nil
}
