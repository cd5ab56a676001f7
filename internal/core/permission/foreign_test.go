package permission

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheUsersOwnFilesAreReadUnaskedOnlyWhereACommandCouldBe(t *testing.T) {
	decide := func(mode Mode, file string, grants ...string) Verdict {
		policy := Policy{Mode: mode, Home: "/home/me", Workspace: "/home/me/code", Grants: grants}
		return policy.Decide(Request{Tool: "read_file", Effect: Read, Subject: file, Foreign: true})
	}
	const letter = "/home/me/Documents/letter.txt"
	for mode, want := range map[Mode]Decision{ReadOnly: AskUser, Ask: AskUser, Auto: Allow, Full: Allow} {
		assert.Equal(t, want, decide(mode, letter).Decision, mode)
		assert.Equal(t, Allow, decide(mode, "/tmp/page.png").Decision, mode)
	}
	assert.Equal(t, Allow, decide(Ask, letter, decide(Ask, letter).Remember...).Decision)
}
