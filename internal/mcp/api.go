package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"belay/internal/llm"
)

func ReadFile(path string) ([]Definition, error) { return nil, nil }

type Tool struct {
	llm.ToolSpec
	Server   string
	ReadOnly bool
}
type Options struct {
	Dir      string
	Secrets  []string
	CacheDir string
	OnChange func()
}
type Result struct {
	Text   string
	Images []llm.Image
	Failed bool
}
type State string

const (
	Starting State = "starting"
	Ready    State = "ready"
	Failed   State = "failed"
)

type Status struct {
	Name  string
	State State
	Error string
	Notes []string
	Tools []string
}
type Hub struct{}

func NewHub(Options) *Hub                                  { return &Hub{} }
func (h *Hub) Sync([]Definition)                           {}
func (h *Hub) Tools(context.Context, time.Duration) []Tool { return nil }
func (h *Hub) Call(context.Context, string, json.RawMessage) (Result, error) {
	return Result{}, errors.ErrUnsupported
}
func (h *Hub) Status() []Status { return nil }
func (h *Hub) Restart(string)   {}
func (h *Hub) Close()           {}
