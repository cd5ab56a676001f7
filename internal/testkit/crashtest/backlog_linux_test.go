package crashtest

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/core/listing"
	"belay/internal/service/view"
	"belay/internal/testkit/llmtest"
)

func TestABacklogThatIsKilledLosesNoGoalAndStartsNoneTwice(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.git(m.dir, "init", "-qb", "main")
	m.git(m.dir, "add", ".")
	m.git(m.dir, "commit", "-qm", "First")
	const goals = 6
	for i := range goals {
		m.run(done, "backlog", "add", "--workspace", m.dir, "--no-examiner", "--check", fmt.Sprint("test -f made", i),
			fmt.Sprint("Make made", i))
	}
	named := regexp.MustCompile(`Make (made\d)`)
	run := []string{"backlog", "run", "--workspace", m.dir, "--permissions", "full"}
	script := func(kill func()) {
		m.model.script()
		m.model.Always(func(w http.ResponseWriter, r *llmtest.Request) {
			kill()
			if r.Last().Role == "tool" && !strings.Contains(r.Last().Content, "Interrupted") {
				claim(w, r)
			} else {
				llmtest.Call("shell", map[string]string{"command": "touch " + string(named.FindSubmatch(r.Raw)[1])})(w, r)
			}
		})
	}
	// While one goal asks the model, the other is anywhere: starting, proving or becoming a branch.
	for requests := 2; requests <= 4; requests++ {
		var asked atomic.Int32
		due := make(chan struct{})
		script(func() {
			if int(asked.Add(1)) == requests {
				close(due)
			}
		})
		p := m.start(run...)
		select {
		case <-due:
			_ = p.Process.Kill()
		case <-p.ended:
		}
		<-p.ended
	}
	script(func() {})
	v := reply[view.Backlog](m, done, run...)
	require.NotNil(t, v.Together)
	assert.Len(t, v.Together.Landing, goals)
	assert.Len(t, reply[struct{ Sessions []listing.Summary }](m, done, "session", "list").Sessions, goals)
	assert.Len(t, strings.Fields(m.git(m.dir, "branch", "--list", "belay/*")), goals)
	assert.Empty(t, m.git(m.dir, "status", "--porcelain"))
	assert.Contains(t, m.run(done, "worktree", "list"), "no worktrees")
	m.checkNoChildren()
}
