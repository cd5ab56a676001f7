package permission

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachModeRulesOnEachEffect(t *testing.T) {
	for mode, onChange := range map[Mode]Decision{ReadOnly: Refuse, Ask: AskUser, Auto: Allow, Full: Allow, "unknown": Refuse} {
		for effect, want := range map[Effect]Decision{Read: Allow, Note: Allow, Write: onChange, Execute: onChange} {
			assert.Equal(t, want, Decide(mode, nil, Request{Effect: effect}), "%s, %s", mode, effect)
		}
	}
}

func TestAGrantCoversAllFilesOrOneExactCommand(t *testing.T) {
	grants := Grants{}
	grants.Add(Request{Write, "a.go"})
	grants.Add(Request{Execute, "make"})
	assert.Equal(t, Allow, Decide(Ask, grants, Request{Write, "b.go"}))
	assert.Equal(t, Allow, Decide(Ask, grants, Request{Execute, "make"}))
	assert.Equal(t, AskUser, Decide(Ask, grants, Request{Execute, "make install"}))
	assert.Equal(t, Refuse, Decide(ReadOnly, grants, Request{Execute, "make"}))
}
