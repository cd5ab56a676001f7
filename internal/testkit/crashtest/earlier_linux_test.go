package crashtest

import (
	"archive/zip"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/database"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/core/session"
	"belay/internal/extend/trust"
	"belay/internal/service/sessions"
	"belay/internal/service/view"
	"belay/internal/store"
	"belay/internal/testkit/llmtest"
)

// If this fails, add a migration or mend the code. A fixture is what users have.
func TestEarlierVersionsDataOpensWhole(t *testing.T) {
	t.Parallel()
	fixtures, _ := filepath.Glob("testdata/*.zip")
	require.NotEmpty(t, fixtures)
	for _, path := range fixtures {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			checkOpensWhole(t, path)
		})
	}
}

// checkOpensWhole unpacks a home in a new place, without its project. It reads all
// that the writer of fixtures stored, and goes on with the work.
func checkOpensWhole(t *testing.T, fixture string) {
	m := newMachine(t)
	archive, err := zip.OpenReader(fixture)
	require.NoError(t, err)
	defer archive.Close()
	require.NoError(t, errors.Join(os.RemoveAll(m.home), os.CopyFS(m.home, archive)))
	m.store("config.toml", regexp.MustCompile(`http://[^"]+`).ReplaceAll(m.stored("config.toml"), []byte(m.model.url)))

	logs := m.checkEveryField()
	ids := map[string]string{}
	for _, s := range slices.Concat(m.sessions().Sessions,
		reply[sessions.SessionList](m, done, "session", "list", "--archived").Sessions) {
		ids[s.Title] = string(s.ID)
	}
	hasBacklog := !strings.HasPrefix(filepath.Base(fixture), "format-2")
	if hasBacklog {
		require.Len(t, ids, 4)
		require.Equal(t, 7, logs, "four sessions, a subagent's and two examiners'")
	} else {
		require.Len(t, ids, 3)
		require.Equal(t, 4, logs, "three sessions and a subagent's")
	}
	chat, proven, fork := ids["Header"], ids["Fix the date"], ids["Add the month"]

	m.says("settings", `keep-awake +false`)
	m.says("permission list", `deny +shell\(git push \*\)`)
	m.says("provider list", `Default model: work:m`, `"window":64000,"price":{"input":1,"output":2}`)
	m.says("context memory export", `(?s)"version": 2,.*Indent with tabs.*"scope": "project".*Staging is read-only`)
	m.says("schedule list", `(?s)Every 6 hours.*passed +`+proven, `Every weekday at 09:00 \(Europe/Berlin\); paused`)
	m.says("session search cafe", chat)
	m.says("session show "+chat, `Why is the café's header dark`, `The header is black`)
	m.says("context request "+chat, `Dates are in UTC`, `Count the leap years`)
	m.checkPicture(chat)
	approvals, err := trust.Open(m.home).Load()
	require.NoError(t, err)
	assert.Len(t, approvals, 1)

	shown := m.says("session show "+proven, `explorer subagent began`, `✓ edit_file date.txt`, `compacted`,
		`1 of 7 rounds`, `Verdict: proven`)
	m.change("DELETE FROM projections") // as a new session.Version does
	assert.Equal(t, shown, m.says("session show "+proven), "the log alone gives the same")
	checkpoint := regexp.MustCompile(`(\S+) +◆ Fixed`).
		FindStringSubmatch(m.says("session tree "+proven, `Add the month \(fork`))
	require.NotNil(t, checkpoint)
	m.says("session compare "+proven+"-1 "+checkpoint[1], `The digits were swapped`, `changed +date.txt`)
	m.says("session diff "+proven+" --to "+checkpoint[1], `(?m)^-2060\n\+2006$`)
	phase := goal.Active
	if strings.HasSuffix(fixture, "-paused.zip") {
		phase = goal.Paused
	}
	m.checkForkGoesOn(fork, phase)
	if hasBacklog {
		m.checkBacklogGoesOn(ids["Double it"])
	}
	m.inspect()
}

// says runs a command whose output must match each pattern.
func (m *machine) says(command string, patterns ...string) string {
	m.Helper()
	printed := m.run(done, strings.Fields(command)...)
	for _, pattern := range patterns {
		assert.Regexp(m, pattern, printed, command)
	}
	return printed
}

// checkEveryField holds each exported event against the one that was stored. A
// field that has been renamed would otherwise be dropped without a word. It returns
// how many logs there are.
func (m *machine) checkEveryField() int {
	stored := map[string][]string{}
	m.withCopy("belay.db", func(db *sql.DB) {
		require.NoError(m, database.Each(db, func(rows *sql.Rows) error {
			var id, entry string
			err := rows.Scan(&id, &entry)
			stored[id] = append(stored[id], entry)
			return err
		}, "SELECT session_id, json_object('seq', seq, 'type', type, 'data', json(data)) FROM events ORDER BY "+
			"position"))
	})
	for id, log := range stored {
		exported := slices.Collect(strings.Lines(m.run(done, "session", "export", id)))
		require.Len(m, exported, len(log))
		for i := range log {
			assert.Subset(m, m.leaves(exported[i]), m.leaves(log[i]))
		}
	}
	return len(stored)
}

// leaves lists each value in some JSON, with its path.
func (m *machine) leaves(text string) (found []string) {
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, inner := range value {
				walk(path+"."+key, inner)
			}
		case []any:
			for i, inner := range value {
				walk(fmt.Sprint(path, ".", i), inner)
			}
		default:
			found = append(found, fmt.Sprint(path, "=", value))
		}
	}
	var value any
	require.NoError(m, json.Unmarshal([]byte(text), &value))
	walk("", value)
	return found
}

// change runs SQL on belay.db.
func (m *machine) change(statement string) {
	db, err := sql.Open("sqlite3", filepath.Join(m.home, "belay.db"))
	require.NoError(m, err)
	_, err = db.Exec(statement)
	require.NoError(m, errors.Join(err, db.Close()))
}

func (m *machine) checkPicture(id string) {
	images := all[event.UserMessage](m.inspect()[session.ID(id)])[0].Images
	require.Len(m, images, 1)
	sessions, err := store.Open(m.home, func() {})
	require.NoError(m, err)
	defer sessions.Close()
	var data []byte
	require.NoError(m, sessions.Blob(images[0].Hash, &data))
	assert.Equal(m, images[0].Hash, fmt.Sprintf("%x", sha256.Sum256(data)))
}

// checkForkGoesOn resumes the fork, with the approval that it has waited for. Its goal must
// be proven in its worktree, with the stored key, memories and instructions.
func (m *machine) checkForkGoesOn(id string, phase goal.Phase) {
	waiting := m.session(done, "goal", "status", id)
	assert.Equal(m, phase, waiting.Goal.Phase)
	worktree, err := filepath.Rel(m.home, waiting.Workspace.Path)
	require.NoError(m, err)
	assert.Regexp(m, "^worktrees/"+id, worktree)
	m.says("worktree list", id)
	turns := []llmtest.Turn{llmtest.Call("read_file", `{"path": "date.txt"}`), claim}
	if phase == goal.Paused { // which withdrew the question
		require.Equal(m, listing.Paused, waiting.Status)
		turns = slices.Insert(turns, 0, addsMonth)
	} else {
		require.Equal(m, listing.NeedsYou, waiting.Status)
		m.says("question list", waiting.Questions[0].ID, `echo May >> date.txt`)
		m.run(done, "question", "answer", waiting.Questions[0].ID, "--content", `{"decision": "once"}`)
	}
	m.scriptForStoredKey(turns...)
	assert.Equal(m, goal.Proven, *m.session(done, "goal", "resume", id, "--permissions", "full").Goal.Verdict)
	assert.Equal(m, "2006\nMay\n", string(m.stored(filepath.Join(worktree, "date.txt"))))
	requests := m.model.Requests()
	assert.Regexp(m, `(?s)2006.*May`, requests[len(requests)-1].Last().Content)
	for _, told := range []string{
		"Indent with tabs.", "Staging is read-only.", "Dates are in UTC.", "The digits were swapped.",
	} {
		assert.Contains(m, string(requests[0].Raw), told)
	}
}

// checkBacklogGoesOn reads the goal that was examined and shipped, and runs the one that had not begun.
func (m *machine) checkBacklogGoesOn(id string) {
	first := m.session(done, "goal", "status", id)
	assert.Equal(m, goal.Proven, *first.Goal.Verdict)
	assert.Equal(m, []event.ExamFile{{Path: "tests/five.sh", Content: "expect 5 10\n"}}, first.Proof.Exam.Files)
	m.says("goal status "+id, `It doubles`, `belay/double-it-`+id[:6])

	// The fixture has no project, so its backlog is given this one.
	m.change(fmt.Sprintf("UPDATE backlogs SET project = '%s'; UPDATE backlog_items SET project = '%[1]s'", m.dir))
	m.commitAll()
	m.scriptForStoredKey(finish, claim)
	items := reply[view.Backlog](m, done, "backlog", "run", "--workspace", m.dir, "--permissions", "full").Items
	require.Len(m, items, 2)
	assert.Equal(m, first.SessionID, items[0].SessionID, "it was not started again")
	assert.Equal(m, "Finish it", items[1].Objective)
	assert.True(m, items[1].CanLand(), "%+v", items[1])
}
