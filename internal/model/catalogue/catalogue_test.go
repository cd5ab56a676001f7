package catalogue

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/llm"
	"belay/internal/host/config"
)

const (
	openAI    = "https://API.openai.com/v1"
	anthropic = "https://api.anthropic.com"
	gateway   = "https://gateway.test/v1"
)

func TestOnlyAnExactIDAtAMeteredAddressHasAPrice(t *testing.T) {
	for model, want := range map[[2]string]*llm.Price{
		{anthropic, "claude-sonnet-5-5"}: {Input: 2, Cached: new(0.1), Written: new(2.5), Output: 10},
		{gateway, "gpt-4o"}:              {Input: 2.5, Cached: new(1.25), Output: 10},

		{"https://api.z.ai/api/coding/paas/v4", "glm-5.3"}: nil, {"https://opencode.ai/zen/go/v1", "claude-opus-5"}: nil,
		{openAI, "claude-opus-5"}: nil, {anthropic, "claude-sonnet-9"}: nil, {"::", ""}: nil,
	} {
		assert.Equal(t, want, Catalogue{}.Lookup(model[0], model[1]).Price, model)
	}
}

func TestALongPromptIsCountedAtItsTier(t *testing.T) {
	price := Catalogue{}.Lookup(openAI, "gpt-5.5").Price
	assert.InDelta(t, 1.36+0.03, *price.Of(llm.Usage{Input: 272_000, Output: 1000}), 1e-9)
	assert.InDelta(t, 5+0.045, *price.Of(llm.Usage{Input: 500_000, Output: 1000}), 1e-9)
}

func TestANewModelTakesAfterTheOneBeforeIt(t *testing.T) {
	for model, relative := range map[[2]string]string{
		{anthropic, "claude-sonnet-6-20270301"}: "claude-sonnet-5-6", {anthropic, "claude-haiku-5"}: "claude-haiku-4-5",
		{openAI, "gpt-7.1-luna"}: "gpt-6-luna", {openAI, "gpt-7-nova"}: "gpt-6.3-astra",
		{gateway, "anthropic/claude-opus-6"}:                          "claude-opus-5-6",
		{"https://openrouter.ai/api/v1", "anthropic/claude-sonnet-6"}: "anthropic/claude-sonnet-5.6",

		{anthropic, "claude-3-haiku"}: "", {gateway, "deepseek-v9"}: "", {gateway, "gpt-oss:20b"}: "",
	} {
		entry := Catalogue{}.Lookup(model[0], model[1])
		assert.Equal(t, relative, entry.Relative, model)
		assert.Equal(t, relative != "", entry.Window > 0, model)
	}
}

func TestWhatAProviderListsOutranksTheTableAtThatAddressAlone(t *testing.T) {
	c := Open(t.TempDir())
	require.NoError(t, c.Remember(gateway+"/", []llm.Listing{{ID: "gpt-4o", Window: 8000}}))
	require.NoError(t, c.Postpone(gateway))
	assert.True(t, c.AskedToday(gateway))
	entry := c.Lookup(gateway, "gpt-4o")
	assert.Equal(t, []any{8000, 16_384, 2.5}, []any{entry.Window, entry.MaxOutput, entry.Price.Input})
	assert.Equal(t, 128_000, c.Lookup(openAI, "gpt-4o").Window)
}

func TestADownloadAddsToTheTableAndABadOneChangesNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, map[string]string{"/page": "<html>", "/api.json": `{
			"openai": {"models": {"next": {"limit": {"context": 900000, "output": 9}, "reasoning": true,
				"modalities": {"input": ["text"]}, "reasoning_options": [{"type": "effort", "values": [null, "max", "low"]}],
				"cost": {"input": 1, "output": 2, "tiers": [{"tier": {"size": 200000}, "input": 3, "output": 4}]}}}},
			"lmstudio": {"api": "http://127.0.0.1:1234/v1", "models": {"local": {"limit": {"context": 5}}}}}`,
		}[r.URL.Path])
	}))
	defer server.Close()
	data := t.TempDir()
	count, err := Open(data).Download(t.Context(), server.URL+"/api.json")
	require.NoError(t, err)
	assert.Equal(t, 1, count)
	_, err = Open(data).Download(t.Context(), server.URL+"/page")
	require.ErrorContains(t, err, "no catalogue")

	tiers := []llm.Tier{{Above: 200_000, Price: llm.Price{Input: 3, Output: 4}}}
	assert.Equal(t, Entry{
		Window: 900_000, MaxOutput: 9, Blind: true, Efforts: []string{"low", "max"}, DearAbove: 200_000,
		Price: &llm.Price{Input: 1, Output: 2, Tiers: tiers},
	}, Open(data).Lookup(openAI, "next"))
	assert.NotNil(t, Open(data).Lookup(openAI, "gpt-4o").Price)
}

func TestEveryHostedModelInTheExamplesIsInTheTable(t *testing.T) {
	named := regexp.MustCompile(`(\w+)(?::| --model )([a-z][\w./-]*\w)`)
	checked := 0
	for _, file := range []string{
		"README.md", "docs/models.md", "docs/settings.md", "internal/surface/cli/examples.txt", "internal/host/config/model.go",
	} {
		text, err := os.ReadFile("../../../" + file)
		require.NoError(t, err)
		for _, match := range named.FindAllStringSubmatch(string(text), -1) {
			if preset := config.PresetNamed(match[1]); preset.KeyEnv != "" && match[2] != "maker/coder" {
				_, found := Catalogue{}.Published(preset.BaseURL, match[2])
				assert.True(t, found, "%s in %s", match[0], file)
				checked++
			}
		}
	}
	assert.Greater(t, checked, 5)
}

func BenchmarkAMissAtAnUnknownHost(b *testing.B) {
	for b.Loop() {
		Catalogue{}.Lookup("http://localhost:11434/v1", "qwen3")
	}
}
