// Package provider is the one way in to the wires: it opens a model, or lists a
// server's, by the endpoint's protocol.
package provider

import (
	"context"

	"belay/internal/llm"
	"belay/internal/llm/chat"
)

// New returns the model p at e. An endpoint with no wire speaks llm.Chat.
func New(e llm.Endpoint, p llm.Profile) llm.Model {
	return chat.New(chat.Endpoint{BaseURL: e.BaseURL, Key: e.Key}, p.Name, p.ID)
}

// Models returns the models that e offers, sorted by id.
func Models(ctx context.Context, e llm.Endpoint) ([]llm.Listing, error) {
	ids, err := chat.Models(ctx, chat.Endpoint{BaseURL: e.BaseURL, Key: e.Key})
	var models []llm.Listing
	for _, id := range ids {
		models = append(models, llm.Listing{ID: id, Name: id})
	}
	return models, err
}
