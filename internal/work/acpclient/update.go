package acpclient

import (
	"encoding/json"

	acp "github.com/coder/acp-go-sdk"

	"belay/internal/base/llm"
	"belay/internal/core/event"
)

// decodeLeniently keeps the fields that have the expected type. Agents differ
// in details, and one odd field should not cost the whole message.
func decodeLeniently[T any](data json.RawMessage, into *T) { _ = json.Unmarshal(data, into) }

// notified runs on the reader. It only keeps state and queues events.
func (a *Agent) notified(method string, params json.RawMessage) {
	if t := a.turn.Load(); t != nil {
		t.silence.end()
	}
	switch method {
	case acp.ClientMethodSessionUpdate:
		var n struct {
			SessionID string
			Update    json.RawMessage
		}
		decodeLeniently(params, &n)
		// Until Connect has the id, there is no other session that it could be.
		if session := a.Session(); session == "" || session == n.SessionID {
			a.updated(n.Update)
		}
	case claudeMessage:
		a.heardClaude(params)
	case cursorUpdateTodos:
		a.updateTodos(params)
	}
}

func (a *Agent) updated(raw json.RawMessage) {
	var u struct {
		SessionUpdate string
		Content       block
		Entries       []planEntry
		Cost          *cost
		Used          int
	}
	decodeLeniently(raw, &u)
	t := a.turn.Load()
	switch u.SessionUpdate {
	case "agent_message_chunk":
		t.delta(llm.Delta{Text: u.Content.text()})
	case "agent_thought_chunk":
		t.delta(llm.Delta{Reasoning: u.Content.text()})
	case "tool_call", "tool_call_update":
		var change callChange
		decodeLeniently(raw, &change)
		a.activity.follow(change)
		t.post(func() {
			t.silence.confirmed(change.ToolCallID)
			t.calls.update(change, u.SessionUpdate == "tool_call")
		})
	case "plan":
		t.post(func() { t.plan(u.Entries) })
	case "config_option_update":
		a.models.read(raw)
	case "usage_update":
		a.costMeter.report(u.Cost, t != nil)
		t.post(func() { t.countGrowth(u.Used, u.Cost != nil) })
	case "session_info_update":
		t.post(func() { t.trouble.read(raw) })
	}
}

// A block is a piece of content. Images and sounds have no text.
type block struct {
	Type, Text, URI string
	Resource        struct{ Text string }
}

func (b block) text() string {
	switch b.Type {
	case "resource":
		return b.Resource.Text
	case "resource_link":
		return b.URI
	}
	return b.Text
}

func (t *turn) delta(d llm.Delta) {
	if d != (llm.Delta{}) {
		t.post(func() {
			if t.trouble.failed {
				t.trouble.words += d.Text
				return
			}
			t.calls.announce(nil)
			t.listener.Delta(d)
		})
	}
}

type planEntry struct {
	ID      string `json:"id"`
	Content string `json:"content"`
	Status  string `json:"status"`
}

// plan runs on the queue.
func (t *turn) plan(entries []planEntry) {
	todos := []event.Todo{}
	for _, entry := range entries {
		todo := event.Todo{Text: entry.Content, Status: event.Pending}
		switch entry.Status {
		case "in_progress":
			todo.Status = event.InProgress
		case "completed":
			todo.Status = event.Done
		}
		if entry.Content != "" && entry.Status != "cancelled" {
			todos = append(todos, todo)
		}
	}
	t.calls.announce(nil)
	t.listener.Plan(todos)
}
