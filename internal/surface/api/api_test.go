package api

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/llm"
	"belay/internal/host/config"
	"belay/internal/service/engine"
	"belay/internal/testkit/llmtest"
)

type client struct {
	*Server
	t *testing.T
}

func serve(t *testing.T, turns ...llmtest.Turn) client {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("HOME", t.TempDir())
	home := config.Home{Config: dir, Data: dir}
	require.NoError(t,
		config.Save(home, config.SetProvider("test", llmtest.New(t, turns...).URL, llm.Chat),
			config.SetDefaultModel("test:"+llmtest.Model)))
	e, err := engine.Open(engine.Options{Home: home, Attended: true})
	require.NoError(t, err)
	server, err := Listen("127.0.0.1:0")
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() { assert.NoError(t, server.Serve(ctx, e, fstest.MapFS{"index.html": {Data: []byte("page")}})) })
	t.Cleanup(func() {
		cancel()
		serving.Wait()
		assert.NoError(t, e.Close())
	})
	return client{server, t}
}

func (c client) request(route, body string) *http.Request {
	method, path, _ := strings.Cut(route, " ")
	r, err := http.NewRequestWithContext(c.t.Context(), method, c.URL+Prefix+path, strings.NewReader(body))
	require.NoError(c.t, err)
	r.Header.Set("Authorization", "Bearer "+c.Token)
	return r
}

func (c client) send(r *http.Request) (int, string) {
	response, err := http.DefaultClient.Do(r)
	require.NoError(c.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(c.t, err)
	return response.StatusCode, string(body)
}

// expect makes a request, and holds its reply to a schema of the OpenAPI document.
func (c client) expect(status int, schemaName, route, body string) (reply map[string]any) {
	c.t.Helper()
	got, text := c.send(c.request(route, body))
	require.Equal(c.t, status, got, text)
	require.NoError(c.t, json.Unmarshal([]byte(text), &reply))

	schema := jsonschema.Schema{Ref: "#/$defs/" + schemaName}
	schemas, err := json.Marshal(document(c.t).Components.Schemas)
	require.NoError(c.t, err)
	require.NoError(c.t,
		json.Unmarshal([]byte(strings.ReplaceAll(string(schemas), "#/components/schemas/", "#/$defs/")), &schema.Defs))
	resolved, err := schema.Resolve(nil)
	require.NoError(c.t, err)
	require.NoError(c.t, resolved.Validate(reply), route)
	return reply
}

var openAPI = sync.OnceValues(OpenAPI)

func document(t *testing.T) (doc struct {
	Paths      map[string]map[string]any
	Components struct{ Schemas json.RawMessage }
}) {
	data, err := openAPI()
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &doc))
	return doc
}

func TestEveryRouteNeedsTheToken(t *testing.T) {
	c := serve(t)
	paths := document(t).Paths
	require.NotEmpty(t, paths)
	for path, methods := range paths {
		for method := range methods {
			for _, header := range []string{"", "Bearer ", "Bearer wrong", c.Token} {
				r := c.request(strings.ToUpper(method)+" "+strings.TrimPrefix(path, Prefix), "{}")
				r.Header.Set("Authorization", header)
				status, body := c.send(r)
				assert.Equal(t, http.StatusUnauthorized, status, "%s %s", method, path)
				assert.Contains(t, body, `"code":"unauthorized"`)
			}
		}
	}
}

func TestRequestsMadeForOtherSitesAreRefused(t *testing.T) {
	c := serve(t)
	for want, change := range map[*int]func(*http.Request){
		new(403): func(r *http.Request) { r.Host = "rebound.example" },
		new(403): func(r *http.Request) { r.Header.Set("Origin", "https://other.example") },
		new(200): func(r *http.Request) { r.Header.Set("Origin", c.URL) },
	} {
		r := c.request("GET /sessions", "")
		change(r)
		status, _ := c.send(r)
		assert.Equal(t, *want, status)
	}
}

func TestBadRequestsNameTheirCause(t *testing.T) {
	c := serve(t)
	for _, bad := range []struct {
		status             int
		route, body, cause string
	}{
		{404, "GET /nothing", "", "no route"},
		{404, "GET /sessions/nope", "", "no session"},
		{404, "GET /sessions/nope/export", "", "no session"},
		{404, "POST /questions/nope-1/answer", `{"decline":true}`, "no question"},
		{422, "GET /sessions?colour=red", "", "colour"},
		{422, "POST /sessions", `{"text":"a","colour":"red"}`, "colour"},
		{422, "POST /sessions", `{"text":"a","TEXT":"b"}`, "given twice"},
		{422, "POST /questions/a-1/answer", `{"content":{"decision":"deny","decision":"once"}}`, "given twice"},
		{422, "POST /goals", `{"objective":"","workspace":"."}`, "objective is empty"},
		{400, "POST /goals", `{"objective":`, "JSON"},
		{
			422, "POST /goals", "[" + strings.Repeat("["+strings.Repeat("0,", 99)+"0],", 5000) + "0]",
			"more than 500000 values",
		},
		{
			422, "POST /memories/import", `{"items":[{}` + strings.Repeat(",{}", 20_000) + `]}`,
			"more than 20000 members",
		},
		{422, "POST /goals", `{"objective":"a","` + strings.Repeat("a", 1<<20) + `":1}`, "not a known field"},
		{422, "POST /goals", `{"objective":"a","workspace":"` + strings.Repeat("a", 1<<20) + `"}`, "The folder"},
		{413, "POST /schedules", strings.Repeat(" ", maxBody+1), "limit"},
	} {
		problem := c.expect(bad.status, "Problem", bad.route, bad.body)
		assert.Contains(t, problem["error"].(map[string]any)["message"], bad.cause)
		assert.Less(t, len(problem["error"].(map[string]any)["message"].(string)), 2*maxProblem)
	}
}

func TestARefusalDoesNotRepeatTheKey(t *testing.T) {
	c := serve(t)
	_, body := c.send(c.request("POST /providers", `{"key":"sk-secret","colour":"red"}`))
	assert.Contains(t, body, "colour")
	assert.NotContains(t, body, "sk-secret")
}

func TestAGoalOverHTTPFitsTheOpenAPIDocument(t *testing.T) {
	c := serve(t, llmtest.Call("write_file", map[string]string{"path": "a", "content": "x"}),
		llmtest.Call("update_goal", map[string]string{"status": "complete"}))
	response, err := http.DefaultClient.Do(c.request("GET /events", ""))
	require.NoError(t, err)
	defer response.Body.Close()
	events := bufio.NewScanner(response.Body)
	await := func(text string) {
		for events.Scan() && !strings.Contains(events.Text(), text) {
			continue
		}
		require.Contains(t, events.Text(), text)
	}
	await(`data: {"first":true`)

	body, err := json.Marshal(map[string]any{
		"workspace": t.TempDir(), "objective": "Make a", "checks": []string{"test -f a"},
	})
	require.NoError(t, err)
	session := "/sessions/" + c.expect(200, "Session", "POST /goals", string(body))["session_id"].(string)
	await(`"status":"needs_you"`)
	question := c.expect(200, "QuestionList", "GET /questions", "")["questions"].([]any)[0].(map[string]any)
	c.expect(409, "Problem", "DELETE "+session, "")
	c.expect(200, "Question", "POST /questions/"+question["id"].(string)+"/answer", `{"content":{"decision":"once"}}`)
	await(`"status":"complete"`)

	c.expect(200, "Report", "GET "+session+"/goal/report", "")
	c.expect(200, "Digest", "GET "+session+"/digest", "")
	c.expect(200, "Ledger", "GET "+session+"/receipts", "")
	c.expect(200, "Size", "POST /goals/classify", `{"objective":"Fix it"}`)
	c.expect(200, "SessionList", "GET /sessions", "")
	c.expect(200, "Session", "GET "+session, "")
	c.expect(412, "Problem", "PATCH "+session+"/goal", `{"revision":1,"rounds":5}`)
	assert.Nil(t, c.expect(200, "Session", "POST "+session+"/goal/clear", `{}`)["goal"])
	c.expect(200, "Activity", "GET "+session+"/activity?after=0", "")
	c.expect(200, "Context", "GET "+session+"/context", "")
	c.expect(200, "Request", "GET "+session+"/request", "")
	c.expect(200, "Instructions", "GET /instructions?session="+path.Base(session), "")
	c.expect(412, "Problem", "POST "+session+"/instructions/refresh",
		`{"expected_fingerprint":"a","expected_live_fingerprint":"b"}`)
	checkpoint := "/checkpoints/" +
		c.expect(200, "Checkpoint", "POST "+session+"/checkpoints", `{"title":"Made"}`)["id"].(string)
	root := path.Base(session) + "-1"
	c.expect(200, "Checkpoint", "GET /checkpoints/"+root, "")
	c.expect(200, "Comparison", "GET /comparison?from="+root+"&to="+path.Base(checkpoint), "")
	changes := c.expect(200, "Changes", "GET "+session+"/changes", "")
	c.expect(200, "FileDiff",
		fmt.Sprintf("GET /diff?path=a&from_snapshot=%s&to_snapshot=%s", changes["from_snapshot"],
			changes["to_snapshot"]), "")
	c.expect(200, "Restoration", "POST /checkpoints/"+root+"/restore", `{}`)
	c.expect(200, "Branch", "POST /checkpoints/"+root+"/resume", `{}`)
	fork := "/sessions/" +
		c.expect(200, "Branch", "POST "+checkpoint+"/fork", `{"objective":"Make b"}`)["session_id"].(string)
	c.expect(200, "Restoration", "POST "+fork+"/worktree/apply", `{}`)
	c.expect(200, "Removal", "GET "+fork+"/worktree/removal", "")
	c.expect(200, "Session", "DELETE "+fork+"/worktree?force=true", "")
	c.expect(200, "Tree", "GET "+fork+"/tree", "")
	c.expect(200, "Storage", "POST /storage/clean", "")
	c.expect(200, "Setup", "GET /settings", "")
	c.expect(200, "Folder", "GET /folder", "")
	_, export := c.send(c.request("GET "+session+"/export", ""))
	assert.Contains(t, export, `"type":"goal/change"`)
}

func TestMemoryOverHTTPFitsTheOpenAPIDocument(t *testing.T) {
	c := serve(t)
	c.expect(403, "Problem", "POST /memories", `{"scope":"user","title":"Tone","content":"Be brief.","actor":"model"}`)
	entry := "/memories/" +
		c.expect(200, "Memory", "POST /memories",
			`{"scope":"user","title":"Tone","content":"Be brief."}`)["id"].(string)
	c.expect(422, "Problem", "PATCH "+entry, `{"enabled":false}`)
	c.expect(200, "Memory", "PATCH "+entry, `{"version":1,"enabled":false}`)
	_, export := c.send(c.request("GET /memories", ""))
	c.expect(422, "Problem", "DELETE "+entry, "")
	c.expect(412, "Problem", "DELETE "+entry+"?version=1", "")
	assert.Equal(t, false, c.expect(200, "Forgotten", "DELETE "+entry+"?version=2", "")["recoverable"])
	assert.Len(t, c.expect(200, "Imported", "POST /memories/import", export)["items"], 1)
}
