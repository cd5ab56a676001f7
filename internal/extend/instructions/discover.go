package instructions

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"belay/internal/base/fault"
	"belay/internal/base/secret"
	"belay/internal/host/config"
)

// maxNotes keeps a set small, however much was skipped.
const maxNotes = 200

// Discover reads the instructions and project settings of the workspace at dir.
// It never enters the hidden folders. A file that cannot be used is an error
// with the code fault.Invalid; of several, it is the first in reading order.
func Discover(
	ctx context.Context, dir string, hidden []string, limits config.InstructionLimits, reach Reach,
) (Set, error) {
	t, err := openTree(dir, hidden)
	if err != nil {
		return Set{}, err
	}
	defer t.Close()
	t.narrow, t.private = reach.Narrow, reach.Private
	if err := t.loadIgnored(); err != nil {
		return Set{}, err
	}
	l := loader{tree: t, hidden: hidden, limits: limits, chains: map[string]*chain{}, set: Set{
		Wide:    !reach.Narrow,
		Sources: []Source{},
		Notes:   []Note{},
		Project: config.Project{Checks: []string{}, Protect: []string{}},
	}}
	if err := l.loadProject(); err != nil {
		return Set{}, err
	}
	l.startChain(".")
	if !reach.Narrow {
		l.loadOutside(reach)
	}
	folders, err := t.walk(ctx)
	if err != nil {
		return Set{}, err
	}
	for _, f := range folders {
		if err := ctx.Err(); err != nil {
			return Set{}, err
		}
		if err := l.loadFolder(f); err != nil {
			return Set{}, err
		}
	}
	if more := len(l.set.Notes) - maxNotes; more > 0 {
		l.set.Notes = append(l.set.Notes[:maxNotes], Note{".", fmt.Sprintf("Further notes are left out: %d.", more)})
	}
	l.set.Fingerprint = l.set.fingerprint()
	return l.set, nil
}

// loader builds a set, one scope after another, each after those above it.
type loader struct {
	*tree
	outside
	hidden []string
	limits config.InstructionLimits
	chains map[string]*chain // by scope
	set    Set
}

func (l *loader) note(name, format string, args ...any) {
	note := Note{l.show(name), fmt.Sprintf(format, args...)}
	if !slices.Contains(l.set.Notes[:min(len(l.set.Notes), maxNotes)], note) { // several scopes may import one file
		l.set.Notes = append(l.set.Notes, note)
	}
}

// skipsIgnored notes a file that the user ignores.
func (l *loader) skipsIgnored(name string) bool {
	ignored := l.ignored.covers(name)
	if ignored {
		l.note(name, "This file is ignored by a rule in %s.", ignoreName)
	}
	return ignored
}

// settingsFile finds a file, however it is spelt, in one of the root's own
// folders. It returns "" if there is none. The walk reports a folder that is a
// link, or cannot be listed.
func (t *tree) settingsFile(own, name string) string {
	top, _ := t.list(".")
	for _, entry := range named(top, own) {
		if !entry.IsDir() || t.isHidden(entry.Name()) {
			continue
		}
		inside, _ := t.list(entry.Name())
		if files := named(inside, name); len(files) > 0 {
			return path.Join(entry.Name(), files[0].Name())
		}
	}
	return ""
}

func (l *loader) loadProject() error {
	name := l.settingsFile(path.Dir(ProjectFile), projectName)
	if name == "" || l.skipsIgnored(name) {
		return nil
	}
	text, err := l.read(name, l.limits.MaxFileSize)
	if err != nil {
		return refuse(name, err)
	}
	if strings.TrimSpace(text) == "" {
		return nil
	}
	project, notes, err := config.ParseProject(name, text)
	if err != nil {
		return fault.ForFile(name, err)
	}
	for _, note := range notes {
		l.note(name, "%s", note)
	}
	l.set.Project, l.set.ProjectSHA256 = project, digest(text)
	l.set.ProjectText, _ = secret.Redact(text)
	return nil
}

func (l *loader) loadFolder(f folder) error {
	if f.err != nil {
		return f.err
	}
	c := l.chains[f.scope]
	if c == nil {
		c = l.startChain(f.scope)
	}
	return l.loadCandidates(c, f)
}

func (l *loader) loadCandidates(c *chain, f folder) error {
	for _, note := range f.notes {
		l.note(note.Path, "%s", note.Message)
	}
	for i, file := range f.candidates {
		// An import does not move a file forward, but may ask for a second spelling.
		c.placed[foldCase(file.path)] = i == 0 || file.slot != f.candidates[i-1].slot
	}
	used := map[string]string{} // by slot
	for _, file := range f.candidates {
		if preferred := used[file.slot]; preferred != "" {
			l.notePassedOver(c, file.path, preferred)
			continue
		}
		err := l.tolerate(c, file.path, func() error {
			doc, err := l.open(file.path, file.mode&fs.ModeSymlink != 0)
			if file.shared && errors.Is(err, errLinkLeaves) && !l.limits.Strict {
				l.note(file.path, "This %s.", errLinkLeaves)
				return nil
			}
			if doc == nil {
				return err
			}
			used[file.slot], c.placed[foldCase(file.path)] = file.path, true
			if file.claudeRule {
				return l.add(l.chainForRule(c, f.scope, doc), doc, "")
			}
			return l.add(c, doc, "")
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) notePassedOver(c *chain, name, preferred string) {
	switch {
	case c.holds(name):
	case strings.EqualFold(name, preferred):
		l.note(name, "Only one spelling of a name is read, and here that is %s.", l.show(preferred))
	default:
		l.note(name, "%s is read in its place.", l.show(preferred))
	}
}
