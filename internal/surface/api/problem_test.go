package api

import (
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/stretchr/testify/assert"
)

func TestARefusedFieldIsNamedInPlainWords(t *testing.T) {
	for _, c := range []struct{ location, message, want string }{
		{"body.max_tokens", "expected integer", "“max_tokens” must be a whole number."},
		{"body.items[1].title", "expected string", "“items, entry 2, title” must be a text."},
		{"body", "expected required property text to be present", "The request needs text."},
		{
			"body", "json: cannot unmarshal number 1e30 into Go struct field NewGoal.Terms.rounds of type int",
			"“rounds” cannot be that number.",
		},
	} {
		assert.Equal(t, c.want, explain(&huma.ErrorDetail{Location: c.location, Message: c.message}))
	}
}
