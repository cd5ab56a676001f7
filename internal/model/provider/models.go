package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"time"

	"belay/internal/base/fault"
	"belay/internal/base/llm"
	"belay/internal/model/transport"
)

const (
	listTimeout = 15 * time.Second
	maxPages    = 50
)

type page struct {
	Object  string
	Data    []listed
	HasMore bool   `json:"has_more"`
	LastID  string `json:"last_id"`
}

type listed struct {
	ID, Name    string
	DisplayName string `json:"display_name"`
	OwnedBy     string `json:"owned_by"`

	MaxInputTokens      int `json:"max_input_tokens"`      // Anthropic
	ContextLength       int `json:"context_length"`        // OpenRouter
	ContextWindow       int `json:"context_window"`        // Groq
	MaxModelLen         int `json:"max_model_len"`         // vLLM
	LoadedContextLength int `json:"loaded_context_length"` // LM Studio
	MaxContextLength    int `json:"max_context_length"`    // Mistral
	Meta                struct {
		Context int `json:"n_ctx"` // llama.cpp
	}

	MaxTokens     int `json:"max_tokens"`            // Anthropic
	MaxCompletion int `json:"max_completion_tokens"` // Groq
	Top           struct {
		MaxCompletion int `json:"max_completion_tokens"`
	} `json:"top_provider"` // OpenRouter
	Pricing pricing

	Lifecycle    string // Anthropic
	RetiresAt    string `json:"retires_at"`
	ShutdownDate string `json:"shutdown_date"` // OpenAI
}

func (m listed) listing() llm.Listing {
	retires := cmp.Or(m.ShutdownDate, m.RetiresAt)
	day, _, _ := strings.Cut(retires, "T")
	if _, err := time.Parse(time.DateOnly, day); err != nil {
		day = ""
	}
	return llm.Listing{
		ID: m.ID, Name: cmp.Or(m.DisplayName, m.Name, m.ID), Window: m.window(), Price: m.Pricing.price(),
		MaxOutput: max(cmp.Or(m.MaxTokens, m.MaxCompletion, m.Top.MaxCompletion), 0),
		Retires:   day, Deprecated: day != "" || m.Lifecycle == "deprecated",
	}
}

// gone reports whether a model is listed only for the record.
func (m listed) gone() bool {
	shutdown, err := time.Parse(time.DateOnly, m.ShutdownDate)
	return m.Lifecycle == "retired" || err == nil && time.Since(shutdown) > 24*time.Hour
}

// window leaves aside what a local model was trained for, which is usually far
// more than it was loaded with.
func (m listed) window() int {
	if m.OwnedBy == "mistralai" {
		return max(m.MaxContextLength, 0)
	}
	return max(cmp.Or(m.LoadedContextLength, m.Meta.Context, m.MaxModelLen, m.MaxInputTokens, m.ContextLength,
		m.ContextWindow), 0)
}

// Models returns the models that e offers, sorted by id. A failure has the code
// fault.Provider and wraps an *llm.Error.
func Models(ctx context.Context, e llm.Endpoint) ([]llm.Listing, error) {
	server := transport.NewServer(e)
	limited, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	all, err := readPages(limited, server)
	switch {
	case err == nil:
		return describe(limited, server, all), nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case limited.Err() != nil:
		err = server.Fail(llm.Unreachable, "no answer within "+listTimeout.String())
	}
	return nil, fault.New(fault.Provider, "%w", err)
}

func readPages(ctx context.Context, server transport.Server) ([]listed, error) {
	var all []listed
	path := "models"
	for range maxPages {
		p, err := readPage(ctx, server, path)
		if err != nil {
			return nil, err
		}
		all = append(all, p.Data...)
		next := "models?limit=1000&after_id=" + url.QueryEscape(p.LastID)
		if !p.HasMore || p.LastID == "" || next == path {
			break
		}
		path = next
	}
	return all, nil
}

func readPage(ctx context.Context, server transport.Server, path string) (page, error) {
	var p page
	document, err := server.Get(ctx, path)
	if err != nil {
		return p, err
	}
	// A field of another type is skipped and the others are still filled.
	_ = json.Unmarshal(document, &p)
	// Ollama sends "data": null until a model has been pulled.
	if p.Data == nil && p.Object != "list" {
		return p, server.Fail(llm.NotFound, "its answer is not a list of models")
	}
	return p, nil
}

func describe(ctx context.Context, server transport.Server, all []listed) []llm.Listing {
	loaded := loadedWindows(ctx, server, all)
	models := make([]llm.Listing, 0, len(all))
	for _, m := range all {
		if m.OwnedBy == "google" {
			m.ID = strings.TrimPrefix(m.ID, "models/") // Gemini answers to both
		}
		if listing := m.listing(); m.ID != "" && !m.gone() {
			listing.Window = cmp.Or(listing.Window, loaded[m.ID])
			models = append(models, listing)
		}
	}
	slices.SortStableFunc(models, func(a, b llm.Listing) int { return cmp.Compare(a.ID, b.ID) })
	return slices.CompactFunc(models, func(a, b llm.Listing) bool { return a.ID == b.ID })
}

// loadedWindows asks the servers that name their windows only in an API of their
// own. The list is still of use if that fails.
func loadedWindows(ctx context.Context, server transport.Server, all []listed) map[string]int {
	windows := map[string]int{}
	switch {
	case len(all) > 0 && all[0].OwnedBy == "organization_owner": // LM Studio
		p, _ := readPage(ctx, server, "../api/v0/models")
		for _, m := range p.Data {
			windows[m.ID] = m.window()
		}
	case slices.ContainsFunc(all, func(m listed) bool { return m.OwnedBy == "library" }): // Ollama
		var running struct{ Models []listed }
		document, _ := server.Get(ctx, "../api/ps") // it decides a model's window only as it loads it
		_ = json.Unmarshal(document, &running)
		for _, m := range running.Models {
			windows[m.Name] = m.window()
		}
	case len(all) == 1 && all[0].OwnedBy == "llamacpp" && all[0].window() == 0:
		var props struct {
			Settings struct {
				Context int `json:"n_ctx"`
			} `json:"default_generation_settings"`
		}
		document, _ := server.Get(ctx, "../props")
		_ = json.Unmarshal(document, &props)
		windows[all[0].ID] = max(props.Settings.Context, 0)
	}
	return windows
}
