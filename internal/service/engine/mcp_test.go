package engine

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/core/event"
	"belay/internal/core/permission"
	"belay/internal/core/question"
	"belay/internal/extend/mcp"
	"belay/internal/service/extensions"
	"belay/internal/service/runner"
	"belay/internal/service/sessions"
	"belay/internal/testkit/llmtest"
)

// referenceServer defines one of the protocol's own servers, as package mcp's tests install them.
func referenceServer(t *testing.T, name string, arguments ...string) args {
	t.Helper()
	script, err := filepath.Abs(
		"../../extend/mcp/testdata/node_modules/@modelcontextprotocol/server-" + name + "/dist/index.js")
	require.NoError(t, err)
	if _, err := os.Stat(script); err != nil && os.Getenv("BELAY_TEST_NPM") == "" {
		t.Skip("The reference servers are not installed. Run `go run ./build test go`.")
	}
	return args{"command": "node", "args": append([]string{script}, arguments...)}
}

func serversJSON(servers args) string {
	data, _ := json.Marshal(args{"mcpServers": servers})
	return string(data)
}

func (w *world) serverStates() (states []mcp.State) {
	for _, server := range w.extensions().Servers {
		states = append(states, server.State)
	}
	return states
}

func TestAProjectsServersJoinASessionOnceApprovedAndLeaveOnceRevoked(t *testing.T) {
	w := newWorld(t, llmtest.Say("Hi."))
	w.put(".mcp.json",
		serversJSON(args{"files": referenceServer(t, "filesystem", "."), "all": referenceServer(t, "everything")}))
	w.put("a.txt", "from the server")
	id := w.chat(permission.Ask, "Hello")
	w.settle(id)
	builtIn := w.model.Requests()[0].Tools
	assert.Equal(t, []mcp.State{"unapproved", "unapproved"}, w.serverStates())
	assert.Contains(t, logged[event.Caution](w, id)[0].Text, "until you approve them")

	w.approveAll()
	w.until(func() bool { return slices.Equal(w.serverStates(), []mcp.State{mcp.Ready, mcp.Ready}) })
	w.model.ExpectNewPrefix()
	w.model.Add(llmtest.Call("mcp__files__read_text_file", args{"path": filepath.Join(w.dir, "a.txt")}),
		llmtest.Call("mcp__files__write_file", args{"path": filepath.Join(w.dir, "b.txt"), "content": "b"}),
		llmtest.Call("mcp__all__echo", `{"message": "cut`), llmtest.Say("Done."))
	w.send(id, "Use them")
	assert.Contains(t, w.decide(id, question.Once).Arguments, "b.txt", "only the call that changes something asks")
	assert.Contains(t, w.settle(id).Text, "Done.")
	offered := w.model.Requests()[1].Tools
	assert.Equal(t, builtIn, offered[:len(builtIn)])
	assert.True(t, slices.IsSorted(offered[len(builtIn):]))
	assert.Equal(t, "from the server", w.told()[2])
	assert.Equal(t, "b", w.file("b.txt"))
	assert.Contains(t, w.told()[4], "not a whole JSON object")

	for approved := range w.extensions().Files() {
		require.NoError(t, w.setTrust(false, approved))
	}
	w.model.ExpectNewPrefix()
	w.say(id, "And now?")
	assert.Equal(t, builtIn, w.model.Requests()[5].Tools)
	assert.Equal(t, event.ToolsChanged, logged[event.PrefixStart](w, id)[2].Cause)
}

func TestALongResultOfAServerOrAPageIsCutAndSavedWhole(t *testing.T) {
	long := strings.Repeat("Before.\n", 20_000) + "The middle.\n" + strings.Repeat("After.\n", 20_000) + "The end."
	site := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, _ *http.Request) { fmt.Fprint(rw, long) }))
	w := newWorld(t, llmtest.Say("Hi."))
	defer site.Close()
	w.put(".mcp.json", serversJSON(args{"files": referenceServer(t, "filesystem", ".")}))
	w.put("long.txt", long)
	w.approveAll()
	id := w.chat(permission.Full, "Hello")
	w.settle(id)
	w.until(func() bool { return slices.Equal(w.serverStates(), []mcp.State{mcp.Ready}) })

	w.model.ExpectNewPrefix()
	w.model.Add(llmtest.Call("mcp__files__read_text_file", args{"path": filepath.Join(w.dir, "long.txt")}),
		llmtest.Call("web_fetch", args{"url": site.URL}), llmtest.Say("Done."))
	w.send(id, "Read them")
	w.settle(id)
	for _, told := range w.told()[2:4] {
		assert.Less(t, len(told), 51_000)
		assert.NotContains(t, told, "The middle.")
		assert.Contains(t, told, "of 40002.")
		_, rest, _ := strings.Cut(told, "Read or search them in ")
		file, _, _ := strings.Cut(rest, "]")
		saved, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.Contains(t, string(saved), long)
	}
}

func TestABrokenOrHangingServerDoesNotHoldUpASession(t *testing.T) {
	w := newWorld(t, llmtest.Say("Hi."))
	w.own("mcp.json",
		serversJSON(args{
			"hangs": args{"command": "sleep", "args": []string{"600"}}, "missing": args{"command": "no-such-program"},
		}))
	id := w.chat(permission.Auto, "Hello")
	assert.Equal(t, "Hi.", w.settle(id).Text)
	w.until(func() bool { return slices.Equal(w.serverStates(), []mcp.State{mcp.Starting, mcp.Failed}) })
	w.say(id, "Again")
	assert.Contains(t, logged[event.Caution](w, id)[0].Text, "missing is not working")
}

func TestAServersFormReachesTheUserInOrderAndAnAnswerGivenLaterIsCarriedBack(t *testing.T) {
	elicit := llmtest.Call("mcp__all__trigger-elicitation-request", nil)
	w := newWorld(t, elicit, llmtest.Say("Done."))
	w.own("mcp.json", serversJSON(args{"all": referenceServer(t, "everything")}))
	_, err := w.Extensions.StartServers(t.Context(), extensions.ExtensionsQuery{Workspace: w.dir})
	require.NoError(t, err)
	w.until(func() bool {
		return slices.Contains(w.extensions().Servers[0].Tools, "mcp__all__trigger-elicitation-request")
	})
	id := w.chat(permission.Auto, "Go")
	q := w.question(id)
	assert.Equal(t, []string{"all", "name", "check", "firstLine"}, []string{
		q.Origin.Name, q.Form.Fields[0].Name, q.Form.Fields[1].Name, q.Form.Fields[2].Name,
	})
	w.fill(q.ID, args{"name": "Ada"})
	w.settle(id)
	assert.Contains(t, w.told()[1], "Name: Ada")
	assert.Equal(t, []question.State{question.Open, question.Answered, question.Sent, question.Consumed}, w.states(id))

	w = w.process(false)
	w.model.Add(elicit)
	w.ok(w.Sessions.Send(t.Context(), id, sessions.Message{
		Work: runner.Work{Permissions: permission.Auto}, Text: "Again, with nobody there",
	}))
	q = w.settle(id).Questions[0]
	assert.Equal(t, question.Orphaned, q.State)
	assert.Equal(t, question.Stranded, w.fill(q.ID, args{"name": "Grace"}).State)
	w.model.Add(elicit, llmtest.Say("Done."))
	w.ok(w.Sessions.Continue(t.Context(), id, runner.Work{}))
	assert.Empty(t, w.settle(id).Questions)
	assert.Regexp(t, "(?s)all asked the user.*Grace", w.told()[3])
	assert.Contains(t, w.told()[4], "Name: Grace")
}
