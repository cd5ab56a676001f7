package replica

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"belay/internal/base/disk"
	"belay/internal/base/fault"
	"belay/internal/host/sandbox"
)

// What a copy keeps beside the project.
const (
	ownFolder  = ".belay-copy"
	layoutFile = "layout.json"
	envsFolder = "envs"   // Python environments that lie outside the original
	hookFolder = "python" // holds sitecustomize.py
	cargoBuild = "cargo"  // stands in for a target folder that projects share
)

// A layout says where a copy's parts lie, and what they stand for. A worktree
// stores it where confined commands cannot write.
type layout struct {
	Dir  string    `json:"dir"`  // holds all of the copy
	Root string    `json:"root"` // the project's top folder, in Dir
	Made time.Time `json:"made"`
	// Originals are the top folders of the project and, for a copy of a copy, of
	// those that it came from.
	Originals []string `json:"originals"`
	Moves     moves    `json:"moves"`
	Envs      []string `json:"envs,omitempty"`   // the copies of outside environments
	Poetry    string   `json:"poetry,omitempty"` // the one among them that Poetry chose
	Python    bool     `json:"python,omitempty"` // it has the hook
	Cargo     bool     `json:"cargo,omitempty"`
}

func (l layout) own(name string) string { return filepath.Join(l.Dir, ownFolder, name) }

// save writes the layout into the folder that is, or will be, l.Dir.
func (l layout) save(dir string) error {
	data, err := json.Marshal(l)
	if err != nil {
		return err
	}
	file := filepath.Join(dir, ownFolder, layoutFile)
	if err := os.WriteFile(file+".new", data, 0o600); err != nil {
		return err
	}
	return disk.Rename(os.Rename, file+".new", file)
}

func readLayout(dir string) (l layout, err error) {
	data, err := os.ReadFile(filepath.Join(dir, ownFolder, layoutFile))
	if err == nil {
		err = json.Unmarshal(data, &l)
	}
	return l, err
}

// enclosing returns the layout of the copy whose project lies at root, or a zero one.
func enclosing(root string) layout {
	for _, dir := range upwards(filepath.Dir(root), "") {
		if l, err := readLayout(dir); err == nil && l.Dir == dir && sandbox.Contains(l.Root, root) {
			return l
		}
	}
	return layout{}
}

// Open returns the worktree at dir, whose workspace stands for the folder source.
func Open(dir, source, workspace string) (*Copy, error) {
	dir, err := sandbox.RealPath(dir)
	if err != nil {
		return nil, err
	}
	// Commands can write to a workspace, so a layout in one is not Belay's word.
	if dir == workspace || !disk.Exists(filepath.Join(dir, ownFolder)) {
		return &Copy{Workspace: workspace, layout: bareLayout(source, workspace)}, nil
	}
	l, err := readLayout(dir)
	if err == nil && l.Dir != dir {
		l, err = l.moveTo(dir)
	}
	if err != nil {
		const advice = "Remove it, which keeps its files as a checkpoint, and fork that"
		return nil, fault.New(fault.Storage, "The worktree %s cannot be opened: %w. %s.", dir, err, advice)
	}
	return &Copy{Workspace: workspace, MadeAt: l.Made, layout: l}, nil
}

// bareLayout describes a worktree of the older kind, which stores no layout and has
// only what a snapshot holds. What it lacks is still found in the original.
func bareLayout(source, workspace string) layout {
	l := layout{Root: workspace, Originals: []string{source}, Moves: moves{{source, workspace}}}
	entries, _ := os.ReadDir(source)
	for _, entry := range entries {
		if original := filepath.Join(source, entry.Name()); !disk.Exists(filepath.Join(workspace, entry.Name())) {
			l.Moves = l.Moves.with(original, original)
		}
	}
	return l
}

// moveTo rewrites a worktree that was moved along with Belay's home.
func (l layout) moveTo(dir string) (layout, error) {
	shift := moves{{l.Dir, dir}}
	err := filepath.WalkDir(dir, func(file string, entry fs.DirEntry, unreadable error) error {
		if unreadable == nil && !entry.IsDir() {
			_, err := shift.rewriteInPlace(file)
			return err
		}
		return nil
	})
	if err != nil {
		return l, err
	}
	l.Dir, l.Root, l.Poetry = dir, shift.path(l.Root), shift.path(l.Poetry)
	for i, env := range l.Envs {
		l.Envs[i] = shift.path(env)
	}
	var shifted moves
	for _, m := range l.Moves {
		shifted = shifted.with(m.From, shift.path(m.To))
	}
	l.Moves = shifted.with(dir, dir)
	return l, errors.Join(l.writeHook(dir), l.save(dir))
}

// upwards lists dir and the folders above it, as far as top or, if top is empty, all of them.
func upwards(dir, top string) []string {
	dirs := []string{dir}
	for dir != top && filepath.Dir(dir) != dir {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}

// below returns the part of a clean path that follows dir, with its first separator.
func below(dir, path string) (rest string, ok bool) {
	if len(path) < len(dir) || !sameText(path[:len(dir)], dir) {
		return "", false
	}
	rest = path[len(dir):]
	return rest, rest == "" || strings.HasPrefix(rest, string(filepath.Separator))
}
