package effort

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"belay/internal/base/llm"
)

func TestALevelIsFittedToTheModel(t *testing.T) {
	for _, c := range [][3]string{
		{"gpt-5", "", ""}, {"gpt-4.1", "high", ""}, {"gpt-5", "none", "minimal"}, {"gpt-5.1", "minimal", "low"},
		{"openai/gpt-5.2", "max", "xhigh"}, {"gpt-5.6-sol", "max", "max"}, {"gpt-5.4-pro", "low", "medium"},
		{"o3-mini", "none", "low"}, {"gemini-3-pro-preview", "max", "high"}, {"claude-opus-4-6", "xhigh", "high"},
		{"qwen3", "none", "none"}, {"qwen3", "max", "high"},
		{"gpt-6.1-sol", "none", "low"}, {"kimi-k3", "medium", "low"}, {"glm-5.3", "none", "low"},
	} {
		assert.Equal(t, c[2], Fit(llm.Profile{ID: c[0], Effort: c[1]}), c)
	}
	assert.Equal(t, "max", Fit(llm.Profile{ID: "new", Effort: "max", Efforts: []string{"low", "max"}}))
	assert.Empty(t, Fit(llm.Profile{ID: "new", Effort: "max", Efforts: []string{}}))
}
