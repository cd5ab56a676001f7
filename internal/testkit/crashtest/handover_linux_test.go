package crashtest

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/service/shipping"
	"belay/internal/service/view"
	"belay/internal/testkit/llmtest"
)

// These kinds of work end a goal, so each has a machine apart from the life's.

// writeDoubler writes a program that is to double a number, and a test of it that speaks TAP.
func (m *machine) writeDoubler() {
	m.write("double.sh", "echo $1\n")
	m.write("tests/two.sh", "expect 2 4\n")
	m.write("test.sh", `n=0 status=0
expect() { n=$((n + 1)); [ "$(sh double.sh $1)" = $2 ] || { printf 'not '; status=1; }; echo "ok $n - doubles $1"; }
for file in tests/*.sh; do . ./$file; done
echo 1..$n
exit $status
`)
}

var doubles = llmtest.Call("write_file", `{"path": "double.sh", "content": "echo $(($1 * 2))\n"}`)

// examines is an examiner that adds a test, and spoils the program in its copy.
func examines(w http.ResponseWriter, r *llmtest.Request) {
	if r.Last().Role == "tool" {
		llmtest.Say(`{"asked": [{"what": "It doubles", "tests": ["doubles 5"]}]}`)(w, r)
	} else {
		llmtest.Call("shell", `{"command": "echo expect 5 10 > tests/five.sh; echo echo 0 > double.sh"}`)(w, r)
	}
}

// examiner lasts from the examiner's first request to the verdict.
func (l *life) examiner() work {
	m := newMachine(l.T)
	m.writeDoubler()
	began, begin := signal()
	var solved map[string]string
	m.model.script(doubles, llmtest.Then(func() { solved = m.files(m.dir) }, claim))
	m.model.Examiner(slices.Repeat([]llmtest.Turn{llmtest.Then(begin, examines)}, 4)...)
	args := []string{"goal", "start", "--workspace", m.dir, "--permissions", "full", "--check", "sh test.sh", "Double"}
	return work{apart: m, args: args, began: began, saved: func() bool {
		m.checkLeft()
		listed := m.sessions().Sessions
		require.Len(l, listed, 1)
		v := m.session(done, "goal", "status", string(listed[0].ID))
		saved := v.Status == listing.Complete
		if !saved {
			m.model.script()
			v = m.session(done, "goal", "resume", string(v.SessionID), "--permissions", "full")
		}
		require.Equal(l, goal.Proven, *v.Goal.Verdict, "%+v", v.Goal.Reason)
		require.Equal(l, []event.Asked{{What: "It doubles", Tests: []string{"doubles 5"}, Showing: event.Shown}},
			v.Proof.Exam.Asked, "the examination was passed over")
		require.Equal(l, solved, m.files(m.dir), "the examiner's changes reached the project")
		events := m.checkLeft()
		require.Len(l, all[event.ChildEnd](events), len(all[event.ChildStart](events)), "an examiner never ends")
		return saved
	}}
}

// movesBranch signals that Git has begun to write one of Belay's branches.
func (l *life) movesBranch(r *repository) <-chan struct{} {
	folder := filepath.Join(r.dir, ".git", "refs", "heads", "belay")
	require.NoError(l, os.Mkdir(folder, 0o755))
	return l.watch(folder, unix.IN_CREATE)
}

// ship puts a worktree's work, part of it committed, on a base that has moved.
func (l *life) ship() work {
	r := newRepository(l.T)
	r.model.script(llmtest.Call("shell", `{"command": "touch a; git add a; git commit -qm Begin a; touch finished"}`),
		claim)
	id := string(r.session(done, r.startGoal("--worktree", "--no-examiner", "--permissions", "full")...).SessionID)
	r.git(r.dir, "commit", "-qm", "Later", "src/0")
	r.before = r.checkout()
	w := work{apart: r.machine, args: []string{"ship", id}}
	if l.random.IntN(2) == 0 {
		w.began = l.watch(filepath.Join(r.home, "locks", id+".lock"), unix.IN_OPEN)
	} else {
		w.brief, w.began = true, l.movesBranch(r)
	}
	w.saved = func() bool {
		events := r.checkLeft()
		whole := []string{"a finished"}
		require.Subset(l, whole, r.branches(), "a branch is half made")
		r.checkShipments(events)

		shipped := reply[shipping.Shipped](r.machine, done, w.args...)
		require.Equal(l, goal.Proven, shipped.Verdict)
		require.Equal(l, whole, r.branches())
		require.Equal(l, "Finish\nBegin\nLater\nFirst\n", r.git(r.dir, "log", "--format=%s", shipped.Branch))
		r.git(r.dir, "fsck")
		return all[event.Shipment](events) != nil
	}
	return w
}

var fileToMake = regexp.MustCompile(`Make (\w+)\.`)

// makes is a model that makes the file which its objective names, and claims once it is told of success.
// Each of its commands notes a number of its own in a ledger.
func (m *model) makes(ledger string, claiming func()) llmtest.Turn {
	return func(w http.ResponseWriter, r *llmtest.Request) {
		for _, message := range r.Messages {
			if message.Role == "tool" && strings.HasPrefix(message.Content, "Made") {
				llmtest.Then(claiming, claim)(w, r)
				return
			}
		}
		command := fmt.Sprintf("echo %d >> '%s'; touch %s; echo Made", m.steps.Add(1), ledger,
			fileToMake.FindSubmatch(r.Raw)[1])
		llmtest.Call("shell", map[string]string{"command": command})(w, r)
	}
}

// backlog runs two goals side by side, and a third that builds on the first.
func (l *life) backlog() work {
	r := newRepository(l.T)
	add := func(file string, more ...string) string {
		added := reply[view.Backlog](r.machine, done, append([]string{
			"backlog", "add", "--workspace", r.dir, "--no-examiner", "--check", "test -f " + file, "Make " + file + ".",
		}, more...)...)
		return string(added.Items[0].ID)
	}
	first := add("a")
	add("b")
	add("c", "--after", first)
	claimed, claiming := signal()
	ledger := filepath.Join(r.root, "ledger")
	script := func() {
		r.model.script()
		r.model.Always(r.model.makes(ledger, claiming))
	}
	script()
	w := work{apart: r.machine, args: []string{"backlog", "run", "--workspace", r.dir, "--permissions", "full"}}
	switch l.random.IntN(4) {
	case 0:
		w.began = l.watch(filepath.Join(r.home, "belay.db"), unix.IN_OPEN)
	case 1:
		w.part, w.began = "claim", claimed
	case 2:
		w.brief, w.began = true, l.movesBranch(r)
	default:
		require.NoError(l, os.Mkdir(filepath.Join(r.home, "worktrees"), 0o700))
		w.brief, w.began = true, l.watch(filepath.Join(r.home, "worktrees"), unix.IN_MOVED_FROM)
	}
	w.saved = func() bool {
		events := r.checkLeft()
		whole, made := []string{"a", "a c", "b"}, r.branches()
		require.Subset(l, whole, made, "a branch is half made")
		r.checkShipments(events)

		script()
		v := reply[view.Backlog](r.machine, done, w.args...)
		require.Equal(l, whole, r.branches(), "%+v", v)
		require.NotNil(l, v.Together, "%+v", v)
		require.Len(l, v.Together.Landing, len(whole), "%+v", v)
		events = r.checkLeft()
		require.Len(l, all[event.SessionStart](events), len(whole), "a goal was started twice")
		for _, tree := range all[event.Worktree](events) {
			require.False(l, tree.Removed && tree.Final == "", "a goal's work can no longer be shipped")
		}
		data, err := os.ReadFile(ledger)
		require.NoError(l, err)
		ran := slices.Sorted(strings.FieldsSeq(string(data)))
		require.Equal(l, ran, slices.Compact(slices.Clone(ran)), "a command ran twice")
		left, _ := filepath.Glob(filepath.Join(r.home, "worktrees", "[^.]*")) // a later run sweeps the others
		require.Empty(l, left, "a worktree was not freed")
		r.says("worktree list", "no worktrees")
		return len(made) == len(whole)
	}
	return w
}
