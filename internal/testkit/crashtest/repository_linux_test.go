package crashtest

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"belay/internal/core/event"
)

// repository is a machine whose user is in the middle of work of their own.
type repository struct {
	*machine
	before checkout
}

// checkout is all of a repository that is the user's alone.
type checkout struct {
	files             map[string]string
	index, head, main string
}

func newRepository(t *testing.T) *repository {
	r := &repository{machine: newMachine(t)}
	r.write("../.gitconfig", "[user]\nname = test\nemail = test@example.com\n")
	r.commitAll()
	r.write("staged", "Mine.")
	r.git(r.dir, "add", "staged")
	r.write("src/0", "Mine.")
	r.write("untracked", "Mine.")
	r.before = r.checkout()
	return r
}

func (m *machine) commitAll() {
	m.git(m.dir, "init", "-qb", "main")
	m.git(m.dir, "add", ".")
	m.git(m.dir, "commit", "-qm", "First")
}

func (r *repository) checkout() checkout {
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(r.dir, ".git", name))
		require.NoError(r, err)
		return string(data)
	}
	return checkout{r.files(r.dir), read("index"), read("HEAD"), read("refs/heads/main")}
}

// branches checks that the user's part of the repository is as it was. It returns
// the files that each of Belay's branches changes, in order.
func (r *repository) branches() (changes []string) {
	require.Equal(r, r.before, r.checkout(), "the user's checkout has changed")
	require.NoError(
		r,
		filepath.WalkDir(filepath.Join(r.dir, ".git"), func(path string, _ fs.DirEntry, err error) error {
			require.NotEqual(r, ".lock", filepath.Ext(path), "Git is left locked: %s", path)
			return err
		}),
	)
	for branch := range strings.FieldsSeq(r.git(r.dir, "branch", "--format=%(refname)", "--list", "belay/*")) {
		changes = append(
			changes,
			strings.Join(strings.Fields(r.git(r.dir, "diff", "--name-only", "main", branch)), " "),
		)
	}
	slices.Sort(changes)
	return changes
}

// checkLeft looks at what a process left behind, and returns the events of all sessions.
func (m *machine) checkLeft() []event.Event {
	m.checkNoChildren()
	events := slices.Concat(slices.Collect(maps.Values(m.inspect()))...)
	m.checkSteps(events, "")
	return events
}

// checkShipments holds the logs against Git.
func (r *repository) checkShipments(events []event.Event) {
	for _, shipped := range all[event.Shipment](events) {
		require.Equal(r, shipped.Commit+"\n", r.git(r.dir, "rev-parse", shipped.Branch),
			"a log names a commit that its branch does not have")
	}
}
