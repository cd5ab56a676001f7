// Package contexts owns the operations on what models are told besides the
// conversation: project instructions and memory.
package contexts

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"belay/internal/base/fault"
	"belay/internal/core/event"
	"belay/internal/core/session"
	"belay/internal/extend/instructions"
	"belay/internal/host/workspace"
	"belay/internal/service/library"
	"belay/internal/service/runner"
	"belay/internal/service/settings"
	"belay/internal/service/view"
	"belay/internal/store"
)

// Instructions is the operations on project instructions.
type Instructions struct {
	store    *store.Store
	runner   *runner.Runner
	settings settings.Settings
	library  library.Library
	watches  *Watches
}

// NewInstructions returns the operations, with all that they use.
func NewInstructions(
	db *store.Store, r *runner.Runner, s settings.Settings, l library.Library, watches *Watches,
) Instructions {
	return Instructions{store: db, runner: r, settings: s, library: l, watches: watches}
}

// InstructionsQuery is the input of Instructions.Get.
type InstructionsQuery struct {
	Workspace string     `query:"workspace" doc:"Give this or a session."`
	Session   session.ID `query:"session"`
	Target    string     `query:"target" doc:"The path to explain the rules for. Default: the workspace's root."`
	Revision  int        `query:"revision" minimum:"0" doc:"The revision to show as pinned. Default: the one in force."`
}

// Get reads the instructions on disk and, for a session, compares its pin.
func (o Instructions) Get(ctx context.Context, q InstructionsQuery) (view.Instructions, error) {
	if (q.Workspace == "") == (q.Session == "") {
		return view.Instructions{}, fault.New(fault.Invalid, "Name either a workspace or a session.")
	}
	if q.Session != "" {
		return o.ofSession(ctx, q)
	}
	dir, err := workspace.Resolve(q.Workspace)
	if err != nil {
		return view.Instructions{}, err
	}
	target, err := targetIn(dir, q.Target)
	if err != nil {
		return view.Instructions{}, err
	}
	live, err := o.library.Discover(ctx, dir)
	return view.Instructions{
		Workspace: dir, Live: view.OfLive(live, target, time.Now().UTC()), Changes: []instructions.Change{},
		Revisions: []view.Revision{},
	}, err
}

func (o Instructions) ofSession(ctx context.Context, q InstructionsQuery) (view.Instructions, error) {
	s, err := o.store.State(q.Session)
	if err != nil {
		return view.Instructions{}, err
	}
	c := s.Context
	revision := cmp.Or(q.Revision, len(c.Pins))
	if revision < 1 || revision > len(c.Pins) {
		return view.Instructions{}, fault.New(fault.NotFound, "There is no revision %d; the session has %d.", revision,
			len(c.Pins))
	}
	target, err := targetIn(s.Workspace, q.Target)
	if err != nil {
		return view.Instructions{}, err
	}
	shown, err := o.library.Pinned(c.Pins[revision-1].Pin)
	if err != nil {
		return view.Instructions{}, err
	}
	inForce, err := o.library.Pinned(c.Pin().Pin)
	if err != nil {
		return view.Instructions{}, err
	}
	v := view.Instructions{
		Workspace: s.Workspace, Pinned: view.OfPinned(c, c.Pins[revision-1], shown, target),
		Stale: true, Changes: []instructions.Change{}, Revisions: view.Revisions(c),
	}
	if s.Worktree.Removed { // there is no disk to differ from
		v.Stale = false
		return v, nil
	}
	live, reach, err := o.library.Rediscover(ctx, s)
	o.watches.follow(s.Workspace, reach, live)
	if err != nil {
		v.Problem = new(fault.ReplyFor(err).Error)
		return v, ctx.Err()
	}
	v.Live, v.Stale = view.OfLive(live, target, time.Now().UTC()), live.Fingerprint != inForce.Fingerprint
	if reach.Narrow {
		v.Pinned.Notes = append(v.Pinned.Notes, o.beyond(ctx, s, live)...)
	}
	if v.Stale {
		v.Changes = instructions.Compare(inForce, live)
		v.Kept = c.Drift == event.Drift{Fingerprint: live.Fingerprint, Kept: true}
	}
	return v, nil
}

// beyond notes the files that a session with a narrow pin goes without.
func (o Instructions) beyond(
	ctx context.Context,
	s session.State,
	narrow instructions.Set,
) (notes []instructions.Note) {
	wide, _ := o.library.Discover(ctx, s.Workspace) // a new session reports a failure
	for _, source := range wide.Sources {
		if !slices.ContainsFunc(
			narrow.Sources,
			func(read instructions.Source) bool { return read.Path == source.Path },
		) {
			notes = append(notes, instructions.Note{
				Path: source.Path, Message: "This session began before Belay read such files. A new one gets it.",
			})
		}
	}
	return notes
}

// targetIn returns a path relative to the workspace. It need not exist.
func targetIn(dir, target string) (string, error) {
	if target == "" {
		return ".", nil
	}
	folder, err := workspace.Open(dir, nil)
	if err != nil {
		return "", err
	}
	defer folder.Close()
	path, err := folder.Locate(filepath.FromSlash(target))
	if err != nil {
		return "", fault.New(fault.Invalid, "The target %s is not inside the workspace %s.", target, dir)
	}
	return string(path), nil
}

// Fingerprints names the two sets of instructions that the user compared.
type Fingerprints struct {
	Pinned string `json:"expected_fingerprint"`
	Live   string `json:"expected_live_fingerprint"`
}

// Refresh pins the instructions on disk as a new revision, provided that both
// they and the pin are still what the user reviewed.
func (o Instructions) Refresh(ctx context.Context, id session.ID, seen Fingerprints) (view.Instructions, error) {
	return o.decide(ctx, id, seen, func(s session.State, live instructions.Set) (event.Payload, error) {
		return library.PinOf(live, s.Context.Pin().Revision+1)
	})
}

// Keep records that the user has seen a difference and stays with the pin.
func (o Instructions) Keep(ctx context.Context, id session.ID, seen Fingerprints) (view.Instructions, error) {
	return o.decide(ctx, id, seen, func(_ session.State, live instructions.Set) (event.Payload, error) {
		return event.Drift{Fingerprint: live.Fingerprint, Kept: true}, nil
	})
}

func (o Instructions) decide(
	ctx context.Context, id session.ID, seen Fingerprints,
	choose func(session.State, instructions.Set) (event.Payload, error),
) (view.Instructions, error) {
	if err := o.settings.RequireUser(); err != nil {
		return view.Instructions{}, err
	}
	s, err := o.store.State(id)
	if err != nil {
		return view.Instructions{}, err
	}
	live, _, err := o.library.Rediscover(ctx, s)
	if err != nil {
		return view.Instructions{}, err
	}
	_, err = o.runner.Steer(id, func(s session.State) ([]event.Payload, error) {
		switch {
		case seen.Pinned != s.Context.Pin().Fingerprint:
			return nil, fault.New(fault.Stale,
				"The session's pinned instructions are not the ones that you reviewed. Nothing was changed; "+
					"review them again.")
		case seen.Live != live.Fingerprint:
			return nil, fault.New(fault.Stale,
				"The instructions on disk are not the ones that you reviewed. Nothing was changed; review them again.")
		case seen.Live == seen.Pinned:
			return nil, nil
		}
		payload, err := choose(s, live)
		return []event.Payload{payload}, err
	})
	if err != nil {
		return view.Instructions{}, err
	}
	return o.ofSession(ctx, InstructionsQuery{Session: id})
}

// IgnoredFile is the input and the reply of Instructions.Ignore.
type IgnoredFile struct {
	Workspace string `json:"workspace"`
	Path      string `json:"path" doc:"Relative to the workspace, as in an error's file."`
}

// Ignore adds a file to the workspace's .belay/instructions.ignore.
func (o Instructions) Ignore(_ context.Context, in IgnoredFile) (IgnoredFile, error) {
	if err := o.settings.RequireUser(); err != nil {
		return in, err
	}
	dir, err := workspace.Resolve(in.Workspace)
	if err != nil {
		return in, err
	}
	return IgnoredFile{dir, in.Path}, instructions.Ignore(dir, in.Path)
}
