package backlog

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/core/goal"
)

func TestEachOpenTopLevelItemIsAGoal(t *testing.T) {
	const list = "# Tonight\n\nSome words.\n\n- [ ] One\n  - a detail\n\n  ```\n  - code\n  ```\n- [x] Done\n  already\n" +
		"* Two, which\nis wrapped\n\n---\n\n```\n- not a goal\n```\n<!--\n- nor this\n-->\n10. Three\n\t- tabbed\n2)\tFour\n-\n"
	want := []string{"One\n- a detail\n\n```\n- code\n```", "Two, which\nis wrapped", "Three\n- tabbed", "Four"}
	for _, text := range []string{
		list, strings.ReplaceAll(list, "\n", "\r\n"), strings.ReplaceAll(list, "\n", "  \n"),
		strings.ReplaceAll(list, " ", "\u00a0"), strings.ReplaceAll(list, " ", "\u3000"),
		strings.ReplaceAll(list, "* Two", "\x1b[1m*\x1b[0m Two"),
	} {
		got, err := Objectives(text)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	_, err := Objectives("Only words.\n- [x] Done\n")
	require.ErrorContains(t, err, "no open list item")
}

func TestNoGoalComesAfterItselfOrLosesWhatItNeeds(t *testing.T) {
	terms := goal.Terms{Objective: new("Do it")}
	l := List{{ID: "a", Terms: terms}, {ID: "b", After: "a", Terms: terms}, {ID: "c", After: "b", Terms: terms}}
	require.NoError(t, l.CheckAfter("c", "a"))
	require.Error(t, l.CheckAfter("a", "c"))
	require.Error(t, l.CheckAfter("a", "missing"))
	_, err := l.Remove("b")
	require.ErrorContains(t, err, "builds on that one")
	assert.Equal(t, List{l[2], l[0], l[1]}, l.Move(2, -1))
}

func FuzzObjectives(f *testing.F) {
	f.Add("- [ ] a\n\t- b\n1. c\n```\n- d\n")
	f.Fuzz(func(t *testing.T, text string) {
		objectives, err := Objectives(text)
		require.Equal(t, err != nil, len(objectives) == 0)
		for _, objective := range objectives {
			require.NotEmpty(t, strings.TrimSpace(objective))
		}
	})
}
