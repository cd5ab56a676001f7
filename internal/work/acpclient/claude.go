package acpclient

import (
	"encoding/json"
	"time"
)

// claudeMessage carries one of Claude Code's own messages. They say what the
// protocol does not: each request's tokens, background commands and usage limits.
const claudeMessage = "_claude/sdkMessage"

// ClaudeMessages is the value of emitRawSDKMessages that asks for those.
const ClaudeMessages = `[
	{"type": "stream_event"}, {"type": "rate_limit_event"},
	{"type": "system", "subtype": "background_tasks_changed"}, {"type": "system", "subtype": "session_state_changed"}
]`

type claudeTokens struct {
	Input   int `json:"input_tokens"`
	Output  int `json:"output_tokens"`
	Cached  int `json:"cache_read_input_tokens"`
	Written int `json:"cache_creation_input_tokens"`
}

// heardClaude runs on the reader.
func (a *Agent) heardClaude(params json.RawMessage) {
	var p struct {
		Message struct {
			Type, Subtype, State string
			Subagent             string `json:"parent_tool_use_id"`
			Event                struct {
				Type    string
				Usage   claudeTokens
				Message struct{ Usage claudeTokens }
			}
			Tasks []struct {
				ID          string `json:"task_id"`
				Description string
				Ambient     bool // a watcher of its own
			}
			Limit struct {
				Status   string
				ResetsAt int64
			} `json:"rate_limit_info"`
		}
	}
	decodeLeniently(params, &p)
	t := a.turn.Load()
	switch m := p.Message; {
	case m.Event.Type == "message_start":
		t.post(func() { t.requests[m.Subagent] = m.Event.Message.Usage })
	case m.Event.Type == "message_delta":
		t.post(func() { t.countRequest(m.Subagent, m.Event.Usage) })
	case m.Type == "rate_limit_event":
		reset := time.Time{}
		if m.Limit.Status == "rejected" {
			reset = time.Unix(m.Limit.ResetsAt, 0)
		}
		a.reset.Store(&reset)
	case m.Subtype == "background_tasks_changed":
		commands := map[string]string{}
		for _, task := range m.Tasks {
			if !task.Ambient {
				commands[task.ID] = task.Description
			}
		}
		a.activity.change(func(s *activityState) { s.commands = commands })
	case m.Subtype == "session_state_changed":
		a.activity.change(func(s *activityState) {
			if !s.working && m.State != "idle" {
				s.turns++
			}
			s.wakes, s.working = true, m.State != "idle"
		})
	}
}
