package relay

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"belay/internal/base/llm"
	"belay/internal/host/config"
	"belay/internal/model/catalogue"
)

func TestAPoolHasItsSmallestWindow(t *testing.T) {
	for other, want := range map[int]int{1_000_000: llm.DefaultWindow, 8000: 8000} {
		members := []config.Member{{Name: "unknown"}, {Name: "other"}}
		members[1].Window = other
		choice := Choose(config.Choice{Members: members}, catalogue.Catalogue{}, "")
		assert.Equal(t, want, choice.Window)
		assert.Equal(t, "unknown", choice.Unpriced())
	}
}

func TestAKeyIsHeldUntilItIsReadAgain(t *testing.T) {
	var keys Keys
	var account config.Account
	account.Key.Env = "BELAY_TEST_KEY"
	current := func() string {
		key, err := keys.Get(t.Context(), account)
		assert.NoError(t, err)
		return key
	}
	t.Setenv(account.Key.Env, "old")
	assert.Equal(t, "old", current())
	assert.False(t, keys.Reread(t.Context(), account))

	t.Setenv(account.Key.Env, "new")
	assert.Equal(t, "old", current())
	assert.True(t, keys.Reread(t.Context(), account))
	assert.Equal(t, "new", current())
}

func TestAPromptStaysBelowTheLengthAtWhichItCostsMore(t *testing.T) {
	for id, edge := range map[string]int{"claude-haiku-5-5": 100_000, "grok-4.7": 200_000, "gpt-5.5-pro": 272_000} {
		window := Choose(config.Choice{Members: []config.Member{{ID: id}}}, catalogue.Catalogue{}, "").Window
		assert.InDelta(t, edge, window-llm.Reserve(window), 1, id)
	}
}
