package agent

import (
	"slices"
	"strings"

	"belay/internal/base/llm"
	"belay/internal/base/secret"
	"belay/internal/core/event"
	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/extend/instructions"
	"belay/internal/work/tool"
)

// aboutPlaceholders keeps the model from taking a placeholder for a broken value, and mending it.
const aboutPlaceholders = "[Each [redacted:…] hides a secret from you; files and commands have the real value. " +
	"Where you edit or rewrite the file that holds one, write its placeholder as it is, and the value is kept.]"

// redacted hides the secrets in a call's output. The log would too, but only after
// the output has been clipped, and without knowing of files that the call wrote.
func (c *callRunner) redacted(p preparedCall, receipt event.Receipt) event.Receipt {
	if p.Effect != permission.Read {
		c.secrets.Refresh(p.Subject, receipt.Output)
	}
	receipt.Output = c.secrets.Redact(receipt.Output)
	return receipt
}

// fit cuts the results of the next pending calls to the room that their step has left.
// Half of an even share is held back for each call that comes after them.
func (c *callRunner) fit(s session.State, results ...event.ToolResult) []event.ToolResult {
	budget, later := s.Window().ResultBytes(), len(s.Pending)-len(results)
	room := budget - s.Turn.ResultBytes - later*budget/(2*s.Turn.LastStepCalls)
	wants := make([]int, len(results))
	for i, result := range results {
		wants[i] = tool.Wants(result)
	}
	most := largestShare(wants, room)
	for i := range results {
		result := &results[i]
		result.Receipt = c.tools.Fit(*result, min(wants[i], most))
		if secret.FirstPlaceholder(result.Output) != "" {
			result.Output = strings.TrimSuffix(result.Output, "\n") + "\n" + aboutPlaceholders
		}
	}
	return results
}

// largestShare returns the most that each may have, when what the small ones leave
// of the room goes evenly to the large ones.
func largestShare(wants []int, room int) int {
	left := room
	for i, want := range slices.Sorted(slices.Values(wants)) {
		if share := left / (len(wants) - i); want > share {
			return share
		}
		left -= want
	}
	return room
}

// unsentFolderInstructions returns the folders that a call touches whose pinned rules the
// model has not been given.
func (c *callRunner) unsentFolderInstructions(s session.State, call llm.Call) []string {
	pinned := c.conversation.history.Pinned
	if !slices.ContainsFunc(pinned.Sources, func(source instructions.Source) bool {
		return source.Scope != "." && !s.Context.Sent(source.Scope)
	}) {
		return nil
	}
	var scopes []string
	for _, path := range c.tools.Touches(call) {
		for _, scope := range pinned.ScopesOver(string(path)) {
			if !s.Context.Sent(scope) && !slices.Contains(scopes, scope) {
				scopes = append(scopes, scope)
			}
		}
	}
	return scopes
}

// withScopes notes in a call's result the rules that are now due.
func (c *callRunner) withScopes(s session.State, call llm.Call, result event.ToolResult) event.ToolResult {
	result.Scopes = c.unsentFolderInstructions(s, call)
	return result
}
