package prompt

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"belay/internal/base/diff"
	"belay/internal/base/llm"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/permission"
	"belay/internal/core/session"
)

func TestTheSystemPromptSaysWhatTheWorkMightDoAtFirst(t *testing.T) {
	s := session.State{}.After(event.Worktree{Dir: "/copy", Source: "/project"},
		event.Access{Mode: permission.Auto, Sandboxed: true, Offline: true, Folders: []string{"/other"}})
	for _, words := range []string{"Mode: auto", "in a sandbox", "no network", "- /other", "private copy of /project"} {
		assert.Contains(t, Base(s), words)
	}
	assert.Empty(t, Updates(s))

	later := s.After(event.Access{Mode: permission.Auto, Sandboxed: true})
	assert.Equal(t, Base(s), Base(later))
	assert.Contains(t, Updates(later)[0].(event.Notice).Text, "can use the network")
}

func TestARestoreNamesItsFiles(t *testing.T) {
	s := session.State{}.After(
		event.Restore{Count: 1, Paths: []string{"b"}},
		event.Restore{Count: 3, Paths: []string{"a"}},
	)
	assert.Contains(t, Updates(s)[0].(event.Notice).Text, "\n- a\n- b\n- and more")
	assert.Empty(t, Updates(s.After(Updates(s)...)))
}

func TestTheEvaluatorSeesNoResultOfOtherFiles(t *testing.T) {
	s := session.State{}.After(event.Snapshot{ID: "old"},
		event.ChecksEnd{Snapshot: "old", Results: []event.CheckResult{{Command: "make test", ExitCode: 1}}})
	s.Goal.Checks = []goal.Check{{Command: "make test"}}
	assert.Contains(t, Evaluation(s), "make test")
	assert.NotContains(t, Evaluation(s.After(event.Snapshot{ID: "new"})), "make test")
}

func TestACompactionInMidTaskSaysSoAndNamesTheChangedFiles(t *testing.T) {
	s := session.State{}.After(event.TurnStart{}, event.ModelReply{}, event.ToolResult{
		Subject: "npm start", Receipt: event.Receipt{Job: "job-1"},
	})
	edit := event.ToolResult{Receipt: event.Receipt{Path: "edited.go", Change: diff.Change{Diff: "+x"}}}
	long := llm.Message{Role: llm.Tool, Text: strings.Repeat("x", 50_000)}
	history := &History{Entries: []Entry{{long, event.Event{Seq: 3, Data: edit}}}, size: long.Size()}
	text := Compactor{History: history, State: s, Changed: []string{"generated.go"}}.
		Compact(event.Summary{UpTo: 3, Text: "Half done."}).Text
	for _, words := range []string{"in the middle of the work", "- edited.go\n- generated.go", "job-1: npm start"} {
		assert.Contains(t, text, words)
	}
}
