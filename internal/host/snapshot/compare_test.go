//go:build unix

package snapshot

import (
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/fault"
)

func TestDiffListsChangedFilesWithTheirLines(t *testing.T) {
	s := newSite(t)
	s.limits.MaxFileSize = 100
	from := s.after(
		"mkdir dist gone; seq 3 >edited; seq 2 >gone/f; : >dist/f; : >grew; : >script; seq 4 >swap; : >same")
	to := s.after(`seq 2 5 >edited; rm -r gone swap; echo dist >.gitignore; seq 99 >grew; chmod +x script
		printf 'a\0' >image; mkdir swap; seq 1 >swap/f`)
	changes, err := s.Diff(t.Context(), from, to)
	require.NoError(t, err)
	assert.Equal(t, []FileChange{
		{Path: ".gitignore", Kind: Added, Added: 1},
		{Path: "edited", Kind: Changed, Added: 2, Removed: 1},
		{Path: "gone/f", Kind: Removed, Removed: 2},
		{Path: "image", Kind: Added, Binary: true},
		{Path: "script", Kind: Changed, ModeChanged: true},
		{Path: "swap", Kind: Removed, Removed: 4},
		{Path: "swap/f", Kind: Added, Added: 1},
	}, changes)
}

func TestChangesOpenOnlyTheFoldersThatDiffer(t *testing.T) {
	s := newSite(t)
	from, to := s.after("mkdir d; echo a >d/a"), s.after("echo b >b")
	first, second := from.hash(), to.hash()
	s.sql("DELETE FROM objects WHERE hash NOT IN (?, ?)", first[:], second[:])
	changes, err := s.Changes(t.Context(), from, to)
	require.NoError(t, err)
	assert.Equal(t, []FileChange{{Path: "b", Kind: Added, Uncounted: true}}, changes)
}

func TestSameOverlooksWhatWasSkipped(t *testing.T) {
	s := newSite(t)
	first := s.after("echo '*.o' >.gitignore")
	for _, c := range []struct {
		script string
		want   bool
	}{{"mkdir d; : >d/a.o", true}, {": >d/a", false}} {
		same, err := s.Same(first, s.after(c.script))
		require.NoError(t, err)
		assert.Equal(t, c.want, same, c.script)
	}
}

func TestWithGivesTheSnapshotThatTheEditWould(t *testing.T) {
	s := newSite(t)
	id := s.after("mkdir d; echo a >d/a; echo b >b; echo '*.o' >.gitignore; : >x.o")
	for _, c := range []struct {
		path, script string
		file         File
	}{
		{"d/a", "echo A >d/a; chmod 755 d/a", File{Data: []byte("A\n"), Mode: 0o755, Exists: true}},
		{"e/f/l", "mkdir -p e/f; ln -s b e/f/l", File{Data: []byte("b"), Mode: fs.ModeSymlink, Exists: true}},
		{"b", "rm b", File{Data: []byte{}}},
		{"no/such", ":", File{Data: []byte{}}},
	} {
		var err error
		id, err = s.With(id, c.path, c.file)
		require.NoError(t, err)
		assert.Equal(t, c.file, s.read(id, c.path))
		assert.Equal(t, s.after(c.script), id, c.path)
	}
	for path, code := range map[string]fault.Code{
		"d": fault.Conflict, "d/a/b": fault.Conflict, "x.o": fault.Conflict, "../a": fault.Invalid,
		"d/.GIT/x": fault.Invalid,
	} {
		_, err := s.With(id, path, File{Exists: true})
		assert.Equal(t, code, fault.CodeOf(err), path)
	}
	_, err := s.With(id, "d/a", s.read(id, "x.o"))
	assert.Equal(t, fault.Conflict, fault.CodeOf(err), "a file that was skipped is not one to delete")
}

func TestWithEachLetsFilesAndFoldersChangePlaces(t *testing.T) {
	s := newSite(t)
	before := s.after("mkdir d; echo a >d/a; echo b >d/b; echo f >f; echo k >kept")
	after := s.after("rm -r d f; echo d >d; mkdir f; echo x >f/x; echo n >new")
	paths := []string{"new", "f/x", "d/b", "d", "f", "d/a"}
	for from, to := range map[ID]ID{before: after, after: before} {
		got, err := s.WithEach(t.Context(), from, paths, func(path string) (File, error) { return s.Read(to, path) })
		require.NoError(t, err)
		assert.Equal(t, to, got)
	}
}

func TestWorkIsMergedBackWithNothingOverwritten(t *testing.T) {
	s := newSite(t)
	s.limits.MaxFileSize = 100
	base := s.after(`printf 'deps\n*.o\n' >.gitignore; mkdir deps dir built; touch deps/x built/a built/a.o dir/old
		for f in lines clash mode theirs dropped kept grew; do seq 9 >$f; done; printf '\0\n1\n2\n3\n' >binary`)
	other := s.in(tempDir(t))
	require.NoError(t, s.Extract(t.Context(), base, other.dir))
	theirs := other.after(
		`seq 10 >lines; echo t >clash; chmod +x mode; echo t >theirs; rm -r dropped kept built; seq 99 >grew
		echo t >both; echo t >dir/new; : >stray.o; echo 4 >>binary; echo t >big`)
	ours := s.after(
		`seq 0 9 >lines; echo o >clash; echo o >mode; echo o >kept; echo o >both; rm -r dir; printf '0\0\n1\n2\n3\n' >binary; seq 99 >big`,
	)
	want := s.disk()

	merged, conflicts, err := s.Merge(t.Context(), base, ours, theirs)
	require.NoError(t, err)
	assert.Equal(t, []Conflict{
		{"big", NotCaptured}, {"binary", BothChanged}, {"both", BothChanged}, {"clash", BothChanged},
		{"grew", NotCaptured}, {"kept", ChangedRemoved},
	}, conflicts)
	s.restore(merged)
	delete(want, "dropped")
	delete(want, "built/a")
	want["lines"] = "-rw-r--r-- 0\n1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n"
	want["mode"], want["theirs"] = "-rwxr-xr-x o\n", "-rw-r--r-- t\n"
	want["dir"], want["dir/new"] = "drwxr-xr-x ", "-rw-r--r-- t\n"
	assert.Equal(t, want, s.disk())
	assert.Equal(t, merged, s.take())
}
