package provider

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/fault"
	"belay/internal/base/llm"
	"belay/internal/testkit/llmtest"
)

// documents serves a body at each URI, and returns its address.
func documents(t *testing.T, bodies map[string]string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, bodies[r.RequestURI])
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestEachServersNamesAndWindowsAreRead(t *testing.T) {
	named, unnamed := llm.Listing{ID: "a", Name: "A", Window: 8}, llm.Listing{ID: "a", Name: "a", Window: 8}
	for name, c := range map[string]struct {
		list, props string
		want        []llm.Listing
	}{
		"OpenAI": {
			`{"data":[{"id":"b"},{"id":"a"},{"id":"b"},{}]}`, "",
			[]llm.Listing{{ID: "a", Name: "a"}, {ID: "b", Name: "b"}},
		},
		"empty Ollama": {`{"object":"list","data":null}`, "", []llm.Listing{}},
		"OpenRouter":   {`{"data":[{"meta":1,"id":"a","name":"A","context_length":8}]}`, "", []llm.Listing{named}},
		"Gemini": {
			`{"data":[{"id":"models/a","owned_by":"google","display_name":"A"}]}`, "",
			[]llm.Listing{{ID: "a", Name: "A"}},
		},
		"vLLM":      {`{"data":[{"id":"a","max_model_len":8}]}`, "", []llm.Listing{unnamed}},
		"llama.cpp": {`{"data":[{"id":"a","meta":{"n_ctx":8,"n_ctx_train":99}}]}`, "", []llm.Listing{unnamed}},
		"old llama.cpp": {
			`{"data":[{"id":"a","owned_by":"llamacpp"}]}`, `{"default_generation_settings":{"n_ctx":8}}`,
			[]llm.Listing{unnamed},
		},
		"LM Studio": {
			`{"data":[{"id":"a","owned_by":"organization_owner"}]}`,
			`{"data":[{"id":"a","max_context_length":99,"loaded_context_length":8}]}`, []llm.Listing{unnamed},
		},
		"Ollama": {
			`{"data":[{"id":"a","owned_by":"library"}]}`, `{"models":[{"name":"a","context_length":8}]}`,
			[]llm.Listing{unnamed},
		},
		"ends of life": {
			`{"data":[{"id":"a","shutdown_date":"2999-01-31"},{"id":"b","shutdown_date":"2020-01-31"},
				{"id":"c","lifecycle":"deprecated","retires_at":"2020-01-31T00:00:00Z"},{"id":"d","lifecycle":"retired"}]}`, "",
			[]llm.Listing{
				{ID: "a", Name: "a", Retires: "2999-01-31", Deprecated: true},
				{ID: "c", Name: "c", Retires: "2020-01-31", Deprecated: true},
			},
		},
		"prices": {
			`{"data":[{"id":"a","top_provider":{"max_completion_tokens":4},"pricing":{"prompt":"0.0000001","completion":"0.000002",
				"overrides":[{"min_prompt_tokens":9,"prompt":"0.000003","completion":"0.000004"}]}},
				{"id":"b","pricing":{"prompt":"-1","completion":"-1"}}]}`, "",
			[]llm.Listing{{ID: "a", Name: "a", MaxOutput: 4, Price: &llm.Price{
				Input: 0.1, Output: 2, Tiers: []llm.Tier{{Above: 9, Price: llm.Price{Input: 3, Output: 4}}},
			}}, {ID: "b", Name: "b"}},
		},
		"an error": {list: `{"error":"no such route"}`},
		"a page":   {list: `<html>`},
	} {
		url := documents(
			t,
			map[string]string{"/v1/models": c.list, "/props": c.props, "/api/v0/models": c.props, "/api/ps": c.props},
		)
		models, err := Models(t.Context(), llm.Endpoint{BaseURL: url + "/v1"})
		assert.Equal(t, c.want, models, name)
		if c.want == nil {
			assert.ErrorContains(t, err, "not a list of models", name)
		}
	}
}

func TestAnthropicsPagesAreFollowed(t *testing.T) {
	url := documents(t, map[string]string{
		"/v1/models":                       `{"data":[{"id":"b","display_name":"B","max_input_tokens":8}],"has_more":true,"last_id":"b"}`,
		"/v1/models?limit=1000&after_id=b": `{"data":[{"id":"a","display_name":"A"}],"has_more":false,"last_id":"a"}`,
	})
	for _, base := range []string{url, url + "/", url + "/v1", url + "/v1/"} {
		models, err := Models(t.Context(), llm.Endpoint{Wire: llm.Anthropic, BaseURL: base})
		require.NoError(t, err)
		assert.Equal(t, []llm.Listing{{ID: "a", Name: "A"}, {ID: "b", Name: "B", Window: 8}}, models)
	}
}

func TestListingModelsTestsTheKey(t *testing.T) {
	onEachWire(t, func(t *testing.T, k *talk) {
		_, err := Models(t.Context(), llm.Endpoint{Wire: k.wire, BaseURL: k.URL, Key: "wrong"})
		var failed *llm.Error
		require.ErrorAs(t, err, &failed)
		assert.Equal(t, []any{llm.Auth, fault.Provider}, []any{failed.Kind, fault.CodeOf(err)})

		models, err := Models(t.Context(), llm.Endpoint{Wire: k.wire, BaseURL: k.URL, Key: "sk-1"})
		require.NoError(t, err)
		assert.Equal(t, []llm.Listing{{ID: llmtest.Model, Name: llmtest.Model}}, models)
	})
}
