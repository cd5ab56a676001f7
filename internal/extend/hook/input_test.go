package hook

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"belay/internal/base/llm"
)

func TestAHookSeesEveryEditOfACall(t *testing.T) {
	o := Occasion{Dialect: Dialect{Name: "Edit"}, Call: llm.Call{
		Name: "edit_file", Arguments: `{"edits": [{"old": "a", "new": "b"}, {"old": "c", "new": "d"}]}`,
	}}
	assert.Equal(t, "b\nd", o.toolInput()["new_string"])
	assert.Contains(t, o.patch(), "@@\n-a\n+b\n@@\n-c\n+d\n")
}
