package crashtest

import (
	"archive/zip"
	"bytes"
	"flag"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"belay/internal/service/view"
	"belay/internal/testkit/llmtest"
)

var keep = flag.String("keep", "", "write this version's data to testdata/NAME.zip")

// neutralRoot is where a fixture that is kept is written, since logs hold paths.
const neutralRoot = "/tmp/belay-fixture"

// This keeps the writer of fixtures working, and with -keep adds one.
func TestThisVersionsDataOpensWhole(t *testing.T) {
	t.Parallel()
	root, path := filepath.Join(t.TempDir(), "writer"), filepath.Join(t.TempDir(), "home.zip")
	if *keep != "" {
		root, path = neutralRoot, filepath.Join("testdata", *keep+".zip")
		require.NoFileExists(t, path, "a fixture is never written again")
	}
	require.NoError(t, os.Mkdir(root, 0o700))
	defer os.RemoveAll(root)
	m := machineAt(t, root)
	m.storeSettings()
	m.storeChat()
	m.storeGoals()
	m.storeBacklog()

	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	require.NoError(t, archive.AddFS(os.DirFS(m.home)))
	require.NoError(t, archive.Close())
	require.NoError(t, os.WriteFile(path, packed.Bytes(), 0o644))
	require.NoError(t, os.RemoveAll(root))
	checkOpensWhole(t, path)
}

const storedKey = "key-of-the-fixture"

// scriptForStoredKey is script for a Belay that has its key in its home.
func (m *machine) scriptForStoredKey(turns ...llmtest.Turn) {
	m.model.script(turns...)
	m.model.RequireKey(storedKey)
}

// id runs a command that replies with the thing that it made.
func (m *machine) id(args ...string) string {
	m.Helper()
	return reply[struct{ ID string }](m, done, args...).ID
}

func (m *machine) storeSettings() {
	m.write("AGENTS.md", "Dates are in UTC.\n")
	m.write(".belay/skills/dates/SKILL.md", "---\ndescription: Work with dates.\n---\nCount the leap years.\n")
	m.write(".belay/hooks.json",
		`{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "echo From the hook."}]}]}}`)
	m.scriptForStoredKey()
	m.input = storedKey
	m.run(done, "provider", "add", "work", "--url", m.model.url, "--model", "m", "--key-stdin")
	m.input = ""
	m.run(done, "model", "default", "work:m")
	m.run(done, "model", "set", "work:m", "--window", "64000", "--price", "1,2")
	m.run(done, "permission", "deny", "shell(git push *)")
	m.run(done, "settings", "--keep-awake=false")
	m.run(done, "trust", "approve", "--workspace", m.dir,
		reply[struct{ Hooks []struct{ ID string } }](m, done, "trust", "list", "--workspace", m.dir).Hooks[0].ID)

	m.run(done, "context", "memory", "edit", "--content", "Indent with tabs.",
		m.id("context", "memory", "create", "--scope", "user", "--title", "Indents", "--content",
			"Indent with spaces."))
	m.run(done, "context", "memory", "create", "--workspace", m.dir, "--scope", "project", "--title", "Staging",
		"--content", "Staging is read-only.")
}

func (m *machine) storeChat() {
	var picture bytes.Buffer
	require.NoError(m, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	m.write("../header.png", picture.String())
	m.scriptForStoredKey(llmtest.Call("skill", `{"name": "dates"}`), llmtest.Say("The header is black."))
	id := string(m.session(done, "run", "--workspace", m.dir, "--attach", "header.png",
		"Why is the café's header dark?").SessionID)
	m.run(done, "session", "rename", id, "Header")
	m.run(done, "session", "archive", id)
}

var addsMonth = llmtest.Call("shell", `{"command": "echo May >> date.txt"}`)

// storeGoals proves one goal, and leaves a fork of it waiting for an approval.
func (m *machine) storeGoals() {
	m.write("date.txt", "2060\n")
	m.scriptForStoredKey(
		llmtest.Call("todo", `{"items": [{"text": "Swap the digits", "status": "done"}]}`),
		llmtest.Call("delegate", `{"task": "Find the date", "agent": "explorer"}`), llmtest.Say("It is in date.txt."),
		llmtest.Call("edit_file", `{"path": "date.txt", "old": "2060", "new": "2006"}`),
		llmtest.Calls(m.model.command(3000)), claim)
	id := string(m.session(done, "goal", "start", "--workspace", m.dir, "--permissions", "full", "--rounds", "7",
		"--check", "grep -q 2006 date.txt", "Fix the date").SessionID)
	checkpoint := m.id("session", "checkpoint", id, "--title", "Fixed", "--summary", "The digits were swapped.")
	m.run(done, "session", "compact", id)
	m.run(done, "schedule", "run", m.id("schedule", "add", "--every", "6h", "--verify", id))
	m.run(done, "schedule", "pause",
		m.id("schedule", "add", "--workspace", m.dir, "--cron", "0 9 * * 1-5", "--tz", "Europe/Berlin", "Sum up"))

	fork := reply[view.Branch](m, done, "session", "fork", checkpoint, "--goal", "Add the month")
	m.scriptForStoredKey(addsMonth)
	m.run(needsYou, "goal", "resume", string(fork.SessionID))
	m.run(done, "session", "search", "date") // which writes the index
}

// storeBacklog leaves, in a second project, an examined goal on its branch and a goal that has not begun.
func (m *machine) storeBacklog() {
	m.dir = filepath.Join(m.root, "sums")
	m.writeDoubler()
	m.commitAll()
	m.scriptForStoredKey(doubles, claim)
	m.model.Examiner(examines, examines)
	m.run(done, "backlog", "add", "--workspace", m.dir, "--check", "sh test.sh", "Double it")
	m.run(done, "backlog", "run", "--workspace", m.dir, "--permissions", "full")
	m.run(done, "backlog", "add", "--workspace", m.dir, "--no-examiner", "--check", "test -f finished", "Finish it")
}
