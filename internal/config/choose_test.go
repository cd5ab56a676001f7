package config_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/config"
	"belay/internal/fault"
)

func setEnvironment(t *testing.T, baseURL, key string) {
	t.Setenv("OPENAI_BASE_URL", baseURL)
	t.Setenv("OPENAI_API_KEY", key)
}

func TestAModelIsFoundAtItsProvider(t *testing.T) {
	setEnvironment(t, "http://ignored.test/v1", "")
	local := func(id string) config.Choice {
		return config.Choice{Name: "local:" + id, ID: id, Provider: "local", BaseURL: "http://localhost:11434/v1"}
	}
	c := load(t, sample)
	for model, want := range map[string]config.Choice{
		"":         local("qwen3:8b"),
		"llama:1b": local("llama:1b"),
		"work":     local("work"),
		"work:a:b": {Name: "work:a:b", ID: "a:b", Provider: "work", BaseURL: "https://example.test/v1", KeyEnv: "WORK_KEY"},
	} {
		for _, name := range []string{model, want.Name} {
			got, err := c.Choose(name)
			require.NoError(t, err)
			assert.Equal(t, want, got)
		}
	}

	got, err := load(t, "providers.local.base_url = 'http://localhost:11434/v1'").Choose("m")
	require.NoError(t, err)
	assert.Equal(t, local("m"), got)
}

func TestTheEnvironmentStandsInForAProvider(t *testing.T) {
	for baseURL, want := range map[string]string{"": "https://api.openai.com/v1", "http://a/v1": "http://a/v1"} {
		setEnvironment(t, baseURL, "key")
		got, err := load(t, "model = 'qwen3:8b'").Choose("")
		require.NoError(t, err)
		assert.Equal(t, config.Choice{Name: "qwen3:8b", ID: "qwen3:8b", BaseURL: want, KeyEnv: "OPENAI_API_KEY"}, got)
	}
}

func TestAChoiceThatCannotBeMadeSaysHowToMakeIt(t *testing.T) {
	for _, c := range []struct{ text, baseURL, model, says string }{
		{"", "", "m", "belay provider add NAME"},
		{"", "http://a/v1", "", "--model"},
		{"", "localhost:80", "m", "OPENAI_BASE_URL: The base URL is not a web address"},
		{"", "http://a/v1/chat/completions", "m", "Remove that part"},
		{sample, "", "work:", "--model"},
		{strings.Replace(sample, "local:", "locla:", 1), "", "", "with one of: local, work"},
	} {
		setEnvironment(t, c.baseURL, "")
		_, err := load(t, c.text).Choose(c.model)
		assert.ErrorContains(t, err, c.says)
		assert.Equal(t, fault.Invalid, fault.CodeOf(err))
	}
}

func TestEveryVariableThatMayHoldAKeyIsListed(t *testing.T) {
	assert.Equal(t, []string{"OPENAI_API_KEY", "WORK_KEY"}, load(t, sample).KeyVariables())
}
