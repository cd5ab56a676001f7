package engine

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"belay/internal/config"
	"belay/internal/event"
	"belay/internal/llm/llmtest"
	"belay/internal/permission"
)

func TestInAWorktreeDenyRulesHoldForTheProjectAndItsCopyAlike(t *testing.T) {
	w := newWorld(t)
	w.put("private/a", "hidden-a")
	w.put("vault/b", "hidden-b")
	w.commit()
	w.configure(config.PlaceRules("", "deny", "read(/"+w.dir+"/private/**)", "write(/"+w.dir+"/private/**)", "read(./vault/**)"))
	w.model.Add(llmtest.Call("read_file", args{"path": "private/a"}), write("private/new", "x"), shell("cat private/a"), shell("cat "+w.dir+"/vault/b"),
		llmtest.Call("search", args{"pattern": "hidden"}), block)
	id := w.startApart(permission.Full).SessionID
	w.settle(id)
	for _, result := range logged[event.ToolResult](w, id)[:4] {
		assert.Equal(t, event.Refused, result.Outcome, result.Subject)
	}
	assert.NotContains(t, w.last(), "hidden-")
}
