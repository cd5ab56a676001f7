package files

import (
	"cmp"
	"context"
	"slices"
	"time"

	"belay/internal/core/checkpoint"
	"belay/internal/core/event"
	"belay/internal/core/listing"
	"belay/internal/core/memory"
	"belay/internal/core/session"
	"belay/internal/host/git"
	"belay/internal/host/snapshot"
	"belay/internal/service/view"
)

// Tree returns the moments of a session's whole family.
func (o Checkpoints) Tree(ctx context.Context, id session.ID) (view.Tree, error) {
	top, err := o.store.State(id)
	if err != nil {
		return view.Tree{}, err
	}
	all, err := o.family(id)
	if err != nil {
		return view.Tree{}, err
	}
	memories, err := o.memories.All()
	if err != nil {
		return view.Tree{}, err
	}
	t := treeBuilder{
		Checkpoints: o, branches: map[session.Moment][]session.State{}, memory: map[memory.ID]memory.Memory{},
		onDisk: map[string]string{},
	}
	byID := map[string]session.State{}
	for _, s := range slices.Backward(all) {
		from := session.Moment(s.Origin.Checkpoint)
		byID[string(s.ID)], t.branches[from] = s, append(t.branches[from], s)
	}
	for parent, found := byID[top.Origin.Parent]; found; parent, found = byID[top.Origin.Parent] {
		top = parent
	}
	for _, m := range memories {
		t.memory[m.ID] = m.At(time.Now())
	}
	err = t.add(ctx, top, 0)
	return view.Tree{Nodes: t.nodes}, err
}

// family returns the sessions that share their first ancestor with one, newest first.
func (o Checkpoints) family(id session.ID) ([]session.State, error) {
	entries, err := o.store.Entries()
	ancestor := map[session.ID]session.ID{}
	for _, e := range slices.Backward(entries) { // a parent before its branches
		ancestor[e.ID] = cmp.Or(ancestor[e.Origin], e.ID)
	}
	var states []session.State
	for _, e := range entries {
		if ancestor[e.ID] == ancestor[id] {
			states = append(states, o.store.Salvage(e.ID))
		}
	}
	return states, err
}

type treeBuilder struct {
	Checkpoints
	branches map[session.Moment][]session.State // by the checkpoint that they came from
	memory   map[memory.ID]memory.Memory
	onDisk   map[string]string // each workspace's fingerprint of instructions
	nodes    []view.Node
}

func (t *treeBuilder) add(ctx context.Context, s session.State, depth int) error {
	root, _, err := t.resolve(ctx, session.Root(s.ID))
	if err != nil {
		return err
	}
	outline, err := t.store.Outline(s.ID)
	if err != nil {
		return err
	}
	now := t.present(ctx, s)
	inspect := view.Inspector{
		Drift: func(c event.Checkpoint) []checkpoint.Drift { return checkpoint.Drifted(c, now) },
		Has:   func(id string) bool { return t.files.Has(snapshot.ID(id)) },
	}
	nodes := view.Nodes(s, listing.Summarise(s, t.store.IsRunning(s)).Status, root, outline, inspect)
	for i, node := range slices.Backward(nodes) {
		if s.Worktree.Removed && node.Forkable { // it has the last files, and is the one to go on from
			nodes[i].Automatic = false
			break
		}
	}
	for _, node := range nodes {
		node.Depth, node.Resumable = depth, node.Forkable && !s.Worktree.Removed
		t.nodes = append(t.nodes, node)
		for _, branch := range t.branches[node.ID] {
			if err := t.add(ctx, branch, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *treeBuilder) present(ctx context.Context, s session.State) checkpoint.Present {
	dir := s.Workspace
	if s.Worktree.Removed {
		dir = s.Project()
	}
	key := dir + "\x00" + s.Context.Pin().Blob // the pin says how far to read
	if t.onDisk[key] == "" {
		there := s
		there.Workspace = dir
		t.onDisk[key] = t.library.LiveFingerprint(ctx, there)
	}
	now := checkpoint.Present{Memory: t.memory, Instructions: t.onDisk[key], Config: s.Config()}
	now.Git.Branch, now.Git.Head = git.Head(ctx, dir)
	if cfg, err := t.settings.Load(); err == nil {
		now.Config.CheckTimeout = cfg.Checks.Timeout.String()
	}
	return now
}
