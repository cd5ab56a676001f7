package chat

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"time"

	"belay/internal/fault"
	"belay/internal/llm"
)

const (
	listTimeout = 15 * time.Second
	maxListSize = 16 << 20
)

// Models returns the ids of the models that e offers, sorted. A failure has the
// code fault.Provider and wraps an *llm.Error.
func Models(ctx context.Context, e Endpoint) ([]string, error) {
	s := newServer(e)
	limited, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	ids, err := s.models(limited)
	switch {
	case err == nil:
		return ids, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case limited.Err() != nil:
		err = s.fail(llm.Unreachable, "no answer within "+listTimeout.String())
	}
	return nil, fault.New(fault.Provider, "%w", err)
}

func (s server) models(ctx context.Context) ([]string, error) {
	response, err := s.send(ctx, http.MethodGet, "models")
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var list struct {
		Object string
		Data   []struct{ ID string }
	}
	err = json.NewDecoder(io.LimitReader(response.Body, maxListSize)).Decode(&list)
	// Ollama sends "data": null until a model has been pulled.
	if err != nil || list.Data == nil && list.Object != "list" {
		return nil, s.fail(llm.NotFound, "its answer is not a list of models")
	}
	ids := make([]string, 0, len(list.Data))
	for _, model := range list.Data {
		if model.ID != "" {
			ids = append(ids, model.ID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}
