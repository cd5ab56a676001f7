package recording

import (
	"context"
	"maps"
	"slices"
	"strings"

	"belay/internal/base/diff"
	"belay/internal/host/snapshot"
	"belay/internal/service/view"
)

// Sides are the three snapshots of a merge. Mine is the user's, and Theirs the agent's.
type Sides struct{ Base, Mine, Theirs snapshot.ID }

// Choice is what becomes of the lines on which the two sides conflict.
type Choice string

// The choices.
const (
	Mine    Choice = "mine"
	Theirs  Choice = "theirs"
	Markers Choice = "markers" // both, between Git's conflict markers
)

func always(choice Choice) func(string) Choice { return func(string) Choice { return choice } }

// MergeWith merges two sides. choose gives the Choice for a file that conflicts, or "" to leave
// it as it is in Mine. Those files are returned.
func (f Files) MergeWith(
	ctx context.Context, sides Sides, choose func(path string) Choice,
) (snapshot.ID, []view.Conflict, error) {
	merged, conflicts, err := f.Merge(ctx, sides.Base, sides.Mine, sides.Theirs)
	if err != nil {
		return "", nil, err
	}
	open, chosen := []view.Conflict{}, map[string]snapshot.File{}
	for _, conflict := range conflicts {
		c, err := f.readConflict(sides, conflict)
		if err != nil {
			return "", nil, err
		}
		file, settled := c.settle(choose(conflict.Path))
		if !settled {
			open = append(open, c.show())
			continue
		}
		if file.Exists || c.mine.Exists {
			chosen[conflict.Path] = file
		}
	}
	merged, err = f.WithEach(ctx, merged, slices.Collect(maps.Keys(chosen)),
		func(path string) (snapshot.File, error) { return chosen[path], nil })
	return merged, open, err
}

// Conflicts merges two sides, and leaves each file that conflicts as it is in Mine.
func (f Files) Conflicts(ctx context.Context, sides Sides) (snapshot.ID, []view.Conflict, error) {
	return f.MergeWith(ctx, sides, always(""))
}

// WithMarkers merges two sides for an agent to finish. It returns the files that conflicted.
func (f Files) WithMarkers(ctx context.Context, sides Sides) (snapshot.ID, []view.Conflict, error) {
	_, conflicts, err := f.Conflicts(ctx, sides)
	if err != nil {
		return "", nil, err
	}
	marked, _, err := f.MergeWith(ctx, sides, always(Markers))
	return marked, conflicts, err
}

type fileConflict struct {
	snapshot.Conflict
	base, mine, theirs snapshot.File
}

func (f Files) readConflict(sides Sides, conflict snapshot.Conflict) (c fileConflict, err error) {
	c.Conflict = conflict
	c.base, err = f.Read(sides.Base, conflict.Path)
	if err == nil {
		c.mine, err = f.Read(sides.Mine, conflict.Path)
	}
	if err == nil {
		c.theirs, err = f.Read(sides.Theirs, conflict.Path)
	}
	return c, err
}

// isText reports whether both sides have lines to merge.
func (c fileConflict) isText() bool {
	isText := func(f snapshot.File) bool { return f.Exists && f.Mode.IsRegular() && !snapshot.IsBinary(f.Data) }
	return isText(c.mine) && isText(c.theirs)
}

func (c fileConflict) settle(choice Choice) (_ snapshot.File, settled bool) {
	switch {
	case choice == "", c.Reason == snapshot.NotCaptured && choice != Mine:
		return c.mine, false
	case c.isText():
		file := c.mine
		file.Data = []byte(c.mergeLines(func(clash diff.Clash) string { return resolve(clash, choice) }))
		return file, true
	case choice == Mine:
		return c.mine, true
	case c.Reason == snapshot.BothChanged && (choice == Markers || !c.mine.Exists || !c.theirs.Exists):
		return c.mine, false // binary, or a folder on one side
	case choice == Markers && c.mine.Exists: // of a changed and a removed file, the changed one is left to look at
		return c.mine, true
	default:
		return c.theirs, true
	}
}

func (c fileConflict) mergeLines(settle func(diff.Clash) string) string {
	return diff.MergeWith(string(c.base.Data), string(c.mine.Data), string(c.theirs.Data), settle)
}

func resolve(clash diff.Clash, choice Choice) string {
	switch choice {
	case Mine:
		return clash.Ours
	case Theirs:
		return clash.Theirs
	default:
		end := "\n"
		if strings.Contains(clash.Ours, "\r\n") {
			end = "\r\n"
		}
		whole := func(lines string) string {
			if lines == "" || strings.HasSuffix(lines, "\n") {
				return lines
			}
			return lines + end
		}
		return "<<<<<<< yours" + end + whole(clash.Ours) + "=======" + end + whole(clash.Theirs) + ">>>>>>> agent" + end
	}
}

func (c fileConflict) show() view.Conflict {
	const mostClashes, mostBytes = 20, 8 << 10
	shown := view.Conflict{Conflict: c.Conflict, Clashes: []view.Clash{}, Choices: []string{}}
	for _, choice := range []Choice{Mine, Theirs, Markers} {
		if _, settled := c.settle(choice); settled && (choice != Markers || c.isText()) {
			shown.Choices = append(shown.Choices, string(choice))
		}
	}
	if c.Reason == snapshot.ChangedRemoved {
		shown.RemovedBy = map[bool]string{true: "theirs", false: "mine"}[c.mine.Exists]
	}
	if !c.isText() {
		return shown
	}
	start := func(lines string) string { return strings.ToValidUTF8(lines[:min(len(lines), mostBytes)], "�") }
	c.mergeLines(func(clash diff.Clash) string {
		if len(shown.Clashes) < mostClashes {
			shown.Clashes = append(shown.Clashes, view.Clash{
				Line: clash.Line, Mine: start(clash.Ours), Theirs: start(clash.Theirs),
			})
		}
		return ""
	})
	return shown
}
