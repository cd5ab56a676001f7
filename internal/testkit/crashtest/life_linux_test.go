package crashtest

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/core/permission"
	"belay/internal/core/question"
	"belay/internal/core/session"
	"belay/internal/service/view"
)

// life is a goal that is killed again and again. Between kills it waits for an
// approval.
type life struct {
	*machine
	random *rand.Rand
	id     string

	checkpoint string
	kept       map[string]string // its files

	logs  map[session.ID][]event.Event // as they were after the latest kill
	state session.State
	rest  view.Session // where it waits
}

func newLife(t *testing.T) *life {
	l := &life{machine: newMachine(t), random: rand.New(rand.NewPCG(0, 0))}
	l.write("AGENTS.md", "Be brief.\n")
	l.scatter()
	l.git(l.dir, "init", "-q")
	l.git(l.dir, "add", ".")
	l.git(l.dir, "commit", "-q", "-m", "Start")
	l.model.script(l.model.step())
	l.id, l.kept = string(l.session(needsYou, l.startGoal()...).SessionID), l.files(l.dir)
	l.checkpoint = string(reply[view.Checkpoint](l.machine, done, "session", "checkpoint", l.id, "--title", "Start").ID)
	l.rest = l.session(done, "goal", "status", l.id)
	return l
}

// scatter writes new files, and changes others.
func (l *life) scatter() {
	for range 12 {
		l.write(fmt.Sprintf("lib/%d/%d", l.random.IntN(4), l.random.IntN(6)),
			fmt.Sprintf("%0*d", l.random.IntN(9000), l.random.Int()))
	}
}

func (l *life) log() []event.Event { return l.logs[session.ID(l.id)] }

// since returns what the killed process added to the log.
func (l *life) since() []event.Event { return l.log()[l.rest.Seq:] }

func (l *life) resume(more ...string) []string {
	return append([]string{"goal", "resume", l.id}, more...)
}

// checkAfter looks at all that a process left behind.
func (l *life) checkAfter(p *process) {
	l.checkNoChildren()
	earlier := l.log()
	l.logs = l.inspect()
	require.GreaterOrEqual(l, len(l.log()), l.rest.Seq, "the log is shorter than a client was shown")
	require.True(l, earlier == nil || reflect.DeepEqual(earlier, l.log()[:min(len(earlier), len(l.log()))]),
		"the log has changed")
	l.checkSteps(l.log(), p.progress.String())
	l.state = session.State{}
	for _, e := range l.log() {
		l.state = session.Apply(l.state, e)
	}
}

// checkNoAuthority resumes the goal with no mode. Whatever the killed process was
// allowed, a new command must be asked about.
func (l *life) checkNoAuthority() {
	// No command is left to ask about.
	if l.state.Progress.Report.Status == event.Complete || l.state.Goal.Phase == goal.Complete {
		l.rest = l.session(done, "goal", "status", l.id)
		require.Equal(l, permission.Ask, l.rest.Permissions, "a mode came back")
		return
	}
	if q, held := l.state.BlockingQuestion(); held && (q.Form != nil || q.Answer != nil) {
		l.checkAnswerArrives(q)
	}
	ran := l.ledger()
	l.model.script(l.model.step())
	l.rest = l.session(needsYou, l.resume()...)
	if l.rest.Status == listing.Blocked && l.state.Progress.Report.Status == event.Blocked {
		l.rest = l.session(needsYou, l.resume()...) // the first only took up the model's last report
	}
	require.Equal(l, ran, l.ledger(), "a command ran unasked: a grant or a mode came back, or it ran twice")
	require.Len(l, l.rest.Questions, 1, "%+v", l.rest.Goal.Reason)
}

// checkAnswerArrives goes on from a question, whose answer must take effect.
func (l *life) checkAnswerArrives(q question.Question) {
	if q.Answer == nil {
		l.run(done, l.answer(q)...)
	}
	ran := len(l.ledger())
	l.model.script()
	require.Equal(l, listing.Blocked, l.session(needsYou, l.resume()...).Status)
	if requests := l.model.Requests(); q.Form != nil {
		require.Contains(l, string(requests[len(requests)-1].Raw), "Name "+q.ID, "an answer was lost")
	} else {
		require.Len(l, l.ledger(), ran+1, "an approval was lost")
	}
}

func (l *life) answer(q question.Question) []string {
	content := `{"decision": "session"}`
	if q.Form != nil {
		content = fmt.Sprintf(`{"question_0": "Name %s"}`, q.ID)
	}
	return []string{"question", "answer", q.ID, "--content", content}
}

func (l *life) checkEnds() {
	if l.rest.Status != listing.Complete {
		l.checkFinishes(l.rest.SessionID)
	} else {
		require.Equal(l, goal.Proven, *l.rest.Goal.Verdict)
	}
}
