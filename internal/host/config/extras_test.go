package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/llm"
	"belay/internal/host/config"
)

const gatewayTable = "[providers.g]\nbase_url = 'https://gateway.test/v1'\n"

func TestAHeaderTakesItsValueFromAVariable(t *testing.T) {
	t.Setenv("GATEWAY_TOKEN", "made-up-token-1")
	c, err := config.Load(
		homeWith(t, gatewayTable+"[providers.g.headers]\nX-A = 'Bearer ${GATEWAY_TOKEN}'\nX-B = '$1${NONE}'"),
	)
	require.NoError(t, err)
	endpoint := c.Accounts()[0].Endpoint
	assert.Equal(
		t,
		map[string]string{"X-A": "Bearer made-up-token-1", "X-B": "$1"},
		llm.DecodeFields[string](endpoint.Headers),
	)
	assert.Equal(t, []string{"made-up-token-1"}, endpoint.Secrets())
	assert.Equal(t, []string{"NONE"}, c.Providers["g"].UnsetVariables())
}

func TestWrongHeadersAndFieldsAreNamed(t *testing.T) {
	for line, want := range map[string]string{
		`headers = "X-A: hidden"`: "must be a table", `headers.X-A = 1`: "text in quotes",
		`headers."X A" = "hidden"`: "name has only", `headers.X-A = "hidden\n"`: "line break",
		`headers.Host = "hidden"`: "sets this header itself", `body.messages = []`: "sets this field itself",
		`body.a.b = nan`: "JSON cannot hold",
	} {
		_, err := config.Load(homeWith(t, gatewayTable+line))
		require.ErrorContains(t, err, want, line)
		assert.Contains(t, err.Error(), "line 3")
		assert.NotContains(t, err.Error(), "hidden")
	}
}

func TestAUsualVariableServesOnlyTheAddressThatItIsFor(t *testing.T) {
	for _, name := range []string{"OPENAI_BASE_URL", "OPENAI_API_KEY", "GROQ_BASE_URL", "ANTHROPIC_API_KEY"} {
		t.Setenv(name, "")
	}
	t.Setenv("ANTHROPIC_BASE_URL", "https://claude.test")
	t.Setenv("ANTHROPIC_AUTH_TOKEN", "made-up")
	assert.Equal(t, "ANTHROPIC_AUTH_TOKEN", config.Defaults().Accounts()[0].Key.Env)
	for address, want := range map[string]string{
		"https://api.openai.com/v1/": "OPENAI_API_KEY", "https://api.groq.com/openai/v1": "GROQ_API_KEY",
		"https://claude.test/v1": "ANTHROPIC_AUTH_TOKEN", "https://api.anthropic.com/v1": "", "https://gateway.test/v1": "",
	} {
		assert.Equal(t, want, config.UsualKeyEnv(address), address)
	}
}
