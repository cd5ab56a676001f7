package prompt

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"belay/internal/core/event"
)

func FuzzSideReplies(f *testing.F) {
	for _, seed := range []string{
		`So: {"status":"Blocked","reason":"a key"}`, "**complete**: yes", `{"simple":0.9}`, `"Run it"`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		e := ReadEvaluation(reply)
		require.Contains(t, []event.ReportStatus{event.Continue, event.Complete, event.Blocked}, e.Status)
		require.False(t, e.Status == event.Blocked && e.Reason == "")
		if !strings.Contains(reply, `\`) {
			require.True(t, e.Status == event.Continue || strings.Contains(strings.ToLower(reply), string(e.Status)))
			require.True(t, !ReadJudgement(reply).Cheap || strings.Contains(strings.ToUpper(reply), "SIMPLE"))
		}
		require.NotContains(t, ReadSuggestion(reply), "\n")
	})
}

func FuzzAnExaminersAnswerIsFoundWhateverFollowsIt(f *testing.F) {
	f.Add(`So {a} {"asked": [{"what": "It doubles", "tests": ["a"], "testable": false}], "command": "sh a"}`)
	f.Fuzz(func(t *testing.T, text string) {
		if answer := ReadExamAnswer(text); !strings.Contains(text, "{") {
			require.Zero(t, answer)
		}
		require.Equal(t, "make", ReadExamAnswer(`Done: {"command": "make"}`+text).Command)
	})
}
