package crashtest

import (
	"crypto/rand"
	"database/sql"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/core/session"
	"belay/internal/service/view"
	"belay/internal/testkit/llmtest"
)

// work is a command to kill. A kill counts only if it comes after began, and before
// the command has replied or over has come.
type work struct {
	apart       *machine // if it is not done on the life's own
	args        []string
	exit        int    // if it is not killed
	part        string // tells apart a kind's commands, which take different times
	brief       bool   // the kill is to come within a few milliseconds, in a step that chance would seldom hit
	began, over <-chan struct{}
	// saved reports whether the work took effect, and fails if it did so in part.
	saved func() bool
}

type kind struct {
	name    string
	prepare func(*life) work
}

var kinds = []kind{
	{"goal", (*life).steps}, {"compaction", (*life).compaction}, {"snapshot", (*life).snapshot},
	{"restore", (*life).restore}, {"fork", (*life).fork}, {"refresh", (*life).refresh},
	{"approval", (*life).approval}, {"form", (*life).form}, {"migration", (*life).migration},
	{"examiner", (*life).examiner}, {"backlog", (*life).backlog}, {"ship", (*life).ship}, {"proof", (*life).proof},
}

func (l *life) opens(name string) <-chan struct{} {
	return l.watch(filepath.Join(l.home, name), unix.IN_OPEN)
}

func (l *life) anyMode() []string {
	return l.resume("--permissions", []string{"auto", "full"}[l.random.IntN(2)])
}

func (l *life) steps() work {
	began, begin := signal()
	m := l.model
	edit := llmtest.Call("write_file", map[string]string{"path": "new/" + rand.Text(), "content": "New."})
	m.script(llmtest.Then(begin, job), llmtest.Calls(m.command(1), m.command(1)), report("continue"), edit, m.step())
	return work{
		args: l.anyMode(), exit: needsYou, began: began,
		saved: func() bool { return l.state.Goal.Phase == goal.Blocked },
	}
}

// compaction lasts from the request for a summary until the model is told it.
func (l *life) compaction() work {
	began, begin := signal()
	over, end := signal()
	summary := "Notes " + rand.Text() + "."
	l.model.script(slices.Repeat([]llmtest.Turn{func(w http.ResponseWriter, r *llmtest.Request) {
		if strings.Contains(r.Messages[1].Content, summary) {
			end()
		}
		llmtest.Calls(l.model.command(5000))(w, r)
	}}, 1000)...)
	l.model.AlwaysAside(llmtest.Then(begin, llmtest.Say(summary)))
	return work{args: l.anyMode(), began: began, over: over, saved: func() bool {
		return slices.ContainsFunc(all[event.Compaction](l.since()), func(c event.Compaction) bool {
			return c.Summary == summary
		})
	}}
}

func (l *life) snapshot() work {
	l.scatter()
	args := []string{"session", "checkpoint", l.id, "--title", "Later"}
	return work{args: args, began: l.opens("snapshots/snapshots.db"), saved: func() bool {
		saved := all[event.Checkpoint](l.since()) != nil
		if !saved {
			l.run(done, args...) // what the first left must not spoil it
		}
		made := all[event.Checkpoint](l.inspect()[session.ID(l.id)])
		l.checkSnapshot(made[len(made)-1].Files().Whole())
		return saved
	}}
}

// restore lasts from the journal's first line, or else from the first snapshot.
func (l *life) restore() work {
	l.write("private/key", "Mine.")
	l.git(l.dir, "branch", "--force", "spare")
	saved := string(reply[view.Checkpoint](l.machine, done, "session", "checkpoint", l.id, "--title", "Whole").ID)
	kept, branches := l.files(l.dir), l.git(l.dir, "branch", "--verbose")
	destroy := "rm -r private; git branch -D spare; git branch " + rand.Text() + "; git gc -q"
	l.model.script(llmtest.Call("shell", map[string]string{"command": destroy}))
	l.rest = l.session(needsYou, l.resume("--permissions", "full")...)
	l.scatter()
	before := l.files(l.dir)
	w := work{args: []string{"session", "restore", saved, "--yes", "--all"}}
	for _, path := range []string{"lib", "src", "new", "private", ".git"} { // not the ledger of what has run
		w.args = append(w.args, "--path", path)
	}
	if l.random.IntN(3) == 0 {
		w.began = l.opens("snapshots/snapshots.db")
	} else {
		w.part, w.began = "files", l.fills("snapshots/restores")
	}
	w.saved = func() bool {
		l.run(done, "session", "list") // any start rolls it back
		now := l.files(l.dir)
		if maps.Equal(now, before) {
			return false
		}
		require.Equal(l, kept, now, "a restore is half done")
		require.Len(l, all[event.Checkpoint](l.since()), 1, "a restore cannot be undone")
		l.git(l.dir, "fsck")
		l.run(done, w.args...)
		require.Equal(l, branches, l.git(l.dir, "branch", "--verbose"), "the same restore does not finish Git's part")
		return true
	}
	return w
}

func (l *life) fills(folder string) <-chan struct{} {
	require.NoError(l, os.MkdirAll(filepath.Join(l.home, folder), 0o700))
	return l.watch(filepath.Join(l.home, folder), unix.IN_CREATE)
}

func (l *life) fork() work {
	known := l.inspect()
	return work{args: []string{"session", "fork", l.checkpoint}, began: l.fills("worktrees"), saved: func() bool {
		for id := range l.logs {
			if known[id] == nil {
				v := l.session(done, "goal", "status", string(id))
				require.Equal(l, listing.Paused, v.Status)
				require.Equal(l, l.kept, l.files(v.Workspace.Path), "a fork is not whole")
				require.Empty(l, l.git(v.Workspace.Path, "status", "--short"), "a fork is not whole")
				return true
			}
		}
		return false
	}}
}

func (l *life) refresh() work {
	l.write("AGENTS.md", rand.Text())
	inspect := []string{"context", "instructions", "--session", l.id}
	seen := reply[view.Instructions](l.machine, done, inspect...)
	return work{
		args: append(inspect, "--confirm", "--expected-fingerprint", seen.Pinned.Fingerprint,
			"--expected-live-fingerprint", seen.Live.Fingerprint),
		began: l.watch(filepath.Join(l.dir, "AGENTS.md"), unix.IN_OPEN),
		saved: func() bool {
			pinned := all[event.Pin](l.since()) != nil
			now := reply[view.Instructions](l.machine, done, inspect...)
			require.Equal(l, pinned, now.Pinned.Fingerprint == seen.Live.Fingerprint, "a refresh is half done")
			if pinned {
				l.model.ExpectNewPrefix()
			}
			return pinned
		},
	}
}

func (l *life) approval() work { return l.question(l.model.step(), l.model.step()) }

func (l *life) form() work {
	l.model.script(form)
	l.rest = l.session(needsYou, l.anyMode()...)
	return l.question(form)
}

// question is the answering of the open one, or the run that takes up the answer.
func (l *life) question(next ...llmtest.Turn) work {
	asked := l.rest.Questions[0]
	answer := l.answer(asked.Question)
	changed := func() bool { return all[event.QuestionChange](l.since()) != nil }
	if l.random.IntN(3) == 0 {
		return work{args: answer, part: "answer", began: l.opens("memory.db"), saved: changed}
	}
	l.run(done, answer...)
	l.rest.Seq++
	l.model.script(next...)
	return work{args: l.resume(), exit: needsYou, began: l.opens("locks/" + l.id + ".lock"), saved: changed}
}

// migration first takes belay.db back to version 1.
func (l *life) migration() work {
	l.change("DELETE FROM goose_db_version WHERE version_id > 1; DROP TABLE backlog_items; DROP TABLE backlogs")
	require.NoError(l, os.RemoveAll(filepath.Join(l.home, "belay.db.v1.backup")))
	return work{args: []string{"session", "list"}, began: l.opens("belay.db.lock"), saved: func() (upgraded bool) {
		l.withCopy("belay.db", func(db *sql.DB) {
			require.NoError(l, db.QueryRow("SELECT max(version_id) = 4 FROM goose_db_version").Scan(&upgraded))
		})
		if upgraded {
			require.FileExists(l, filepath.Join(l.home, "belay.db.v1.backup"))
		}
		return upgraded
	}}
}

// proof lasts from the model's claim to the verdict. If the goal has got past
// that, its checks are run again.
func (l *life) proof() work {
	judged := func() bool { return all[event.ChecksEnd](l.since()) != nil }
	if l.rest.Status == listing.Complete {
		return work{args: []string{"goal", "verify", l.id}, began: l.opens("snapshots/snapshots.db"), saved: judged}
	}
	began, begin := signal()
	l.model.script(finish, llmtest.Then(begin, claim))
	return work{args: l.anyMode(), began: began, saved: judged}
}
