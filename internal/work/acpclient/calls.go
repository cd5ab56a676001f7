package acpclient

import (
	"slices"
	"strings"
)

// calls turns a turn's reports of tool calls into one Started and one Finished each.
//
// Agents report a call before their model has written its input. Such a call is
// held back until the input comes or until something else must be delivered,
// so that Started is worth showing and still in order.
type calls struct {
	listener Listener
	byID     map[string]*toolCall
	held     []*toolCall // not yet started
	running  []*toolCall
}

// update merges a change into its call, and returns the call as it then is.
// With fresh, the change may be the first that is heard of the call.
func (cs *calls) update(change callChange, fresh bool) Call {
	c := cs.byID[change.ToolCallID]
	if c == nil && !fresh && change.Title == "" || c != nil && c.finished && !fresh {
		return Call{} // a late word on a call that is over
	}
	if c == nil || c.finished {
		c = &toolCall{id: change.ToolCallID}
		cs.byID[c.id], cs.held = c, append(cs.held, c)
	}
	c.merge(change)
	call := c.call()
	if slices.Contains(cs.held, c) && (hasInput(call) || change.Status != "" && change.Status != "pending") {
		cs.announce(c)
	}
	if change.ended() {
		call.Failed = change.Status != "completed"
		cs.running = slices.DeleteFunc(cs.running, func(other *toolCall) bool { return other == c })
		*c = toolCall{finished: true}
		cs.listener.Finished(call)
	}
	return call
}

// announce starts the held calls up to last, or all of them.
func (cs *calls) announce(last *toolCall) {
	for len(cs.held) > 0 {
		c := cs.held[0]
		cs.held, cs.running = cs.held[1:], append(cs.running, c)
		cs.listener.Started(c.call())
		if c == last {
			return
		}
	}
}

// abandon ends the calls that the turn left unfinished.
func (cs *calls) abandon(cutShort bool) {
	cs.announce(nil)
	for _, c := range cs.running {
		call := c.call()
		// A command in a terminal of Codex's goes on.
		call.Failed = !present(c.state.Meta.Terminal) || cutShort
		if !call.Failed {
			call.Output = strings.TrimSpace(call.Output + "\n[Still running.]")
		}
		cs.listener.Finished(call)
	}
}

// hasInput asks more of a command, whose early input may be only its folder.
func hasInput(call Call) bool {
	if call.Kind == "execute" {
		return call.Command != ""
	}
	return present(call.Input) && string(call.Input) != "{}"
}
