package acpclient

import (
	"context"
	"encoding/json"
	"errors"

	"belay/internal/core/question"
)

// outcome is the result of a permission request, and of Cursor's requests.
type outcome struct {
	Outcome verdict `json:"outcome"`
}

type verdict struct {
	Outcome  string         `json:"outcome"`
	OptionID string         `json:"optionId,omitempty"`
	Reason   string         `json:"reason,omitempty"`
	Answers  []cursorAnswer `json:"answers,omitzero"`
	Todos    []planEntry    `json:"todos,omitzero"`
}

func plainOutcome(word string) outcome { return outcome{verdict{Outcome: word}} }

func permissionInquiry(params json.RawMessage) (inquiry, error) {
	var p struct {
		ToolCall callChange
		Options  []struct{ OptionID, Kind string }
	}
	decodeLeniently(params, &p)
	if p.ToolCall.ToolCallID == "" {
		return inquiry{}, errors.New("toolCall has no toolCallId")
	}
	p.ToolCall.Status = "" // whatever it says, the call is waiting
	var call Call
	return inquiry{
		prepare:  func(t *turn) { call = t.calls.update(p.ToolCall, true) },
		ask:      func(ctx context.Context, l Listener) (question.Reply, error) { return l.Permit(ctx, call) },
		answered: func(t *turn, reply question.Reply) { t.silence.answered(call, reply.Decision == question.Once) },
		encode: func(reply question.Reply) any {
			// A lasting choice is the last resort: the agent would stop asking Belay.
			kinds := []string{"reject_once", "reject_always"}
			if reply.Decision == question.Once {
				kinds = []string{"allow_once", "allow_always"}
			}
			for _, kind := range kinds {
				for _, option := range p.Options {
					if option.Kind == kind {
						return outcome{verdict{Outcome: "selected", OptionID: option.OptionID}}
					}
				}
			}
			return nil
		},
		cancelled: plainOutcome("cancelled"),
	}, nil
}
