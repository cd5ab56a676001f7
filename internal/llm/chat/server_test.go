package chat

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/fault"
	"belay/internal/llm"
	"belay/internal/llm/llmtest"
)

func serve(t *testing.T, handler http.HandlerFunc) Endpoint {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return Endpoint{BaseURL: server.URL + "/v1"}
}

// servePipe is serve for a synctest bubble, whose clock stands still while a
// goroutine waits on a real socket.
func servePipe(t *testing.T, respond func(events io.Writer)) {
	t.Helper()
	network := client.Transport
	t.Cleanup(func() { client.Transport = network })
	client.Transport = &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		go func() {
			_, _ = far.Read(make([]byte, 1))
			go func() { _, _ = io.Copy(io.Discard, far) }()
			_, _ = io.WriteString(far, "HTTP/1.1 200 OK\r\n\r\ndata: "+says(`"content":"a"`)+"\n\n")
			respond(far)
		}()
		return near, nil
	}}
}

func TestAStalledStreamIsGivenUpButASlowOneIsNot(t *testing.T) {
	const hostedURL, localURL = "http://example.test/v1", "http://localhost/v1"
	eachMinute := func(event, last string) func(io.Writer) {
		return func(w io.Writer) {
			for range 60 {
				time.Sleep(time.Minute)
				_, _ = io.WriteString(w, event+"\n\n")
			}
			_, _ = io.WriteString(w, last+"\n\n")
		}
	}
	for name, c := range map[string]struct {
		url     string
		respond func(io.Writer)
		says    string
	}{
		"silence":       {hostedURL, func(io.Writer) {}, "silent for 5m0s"},
		"local silence": {localURL, func(io.Writer) {}, "silent for 20m0s"},
		"comments":      {hostedURL, eachMinute(": ping", ""), "only keep-alives for 10m0s"},
		"empty deltas":  {localURL, eachMinute("data: "+says(`"content":""`), ""), "only keep-alives for 30m0s"},
		"slow progress": {hostedURL, eachMinute("data: "+says(`"content":"a"`), "data: [DONE]"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				servePipe(t, c.respond)
				defer time.Sleep(2 * time.Hour) // until the server is done
				_, err := open(Endpoint{BaseURL: c.url}).Stream(t.Context(), nil)
				if c.says == "" {
					require.NoError(t, err)
					return
				}
				assert.Equal(t, llm.Unavailable, failure(t, err).Kind)
				assert.ErrorContains(t, err, c.says)
			})
		})
	}
}

func TestCancellingEndsTheStream(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := open(Endpoint{BaseURL: llmtest.New(t, llmtest.Hang("a")).URL}).Stream(ctx, func(llm.Delta) { cancel() })
	assert.Equal(t, context.Canceled, err)
}

func TestARequestHasALengthAndTheKey(t *testing.T) {
	server := llmtest.New(t, llmtest.Say("ok"), llmtest.Say("ok"))
	step(t, open(Endpoint{BaseURL: server.URL, Key: " sk-1\n"}))
	step(t, open(Endpoint{BaseURL: server.URL}))
	keyed, keyless := server.Requests()[0], server.Requests()[1]
	assert.Equal(t, strconv.Itoa(len(keyed.Raw)), keyed.Header.Get("Content-Length"))
	assert.Equal(t, "Bearer sk-1", keyed.Header.Get("Authorization"))
	assert.NotContains(t, keyless.Header, "Authorization")
	assert.NotContains(t, keyless.Header, "Idempotency-Key")
}

func TestAConnectionIsReusedAndReplacedWhenStale(t *testing.T) {
	// Sent in one write, so that the response ends together with the reply.
	ok := raw("text/event-stream", "data: "+stopped+"\n\ndata: [DONE]\n\n")
	server := llmtest.New(t, ok, ok, func(http.ResponseWriter, *llmtest.Request) { panic(http.ErrAbortHandler) }, ok)
	var dials atomic.Int32
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{ConnectStart: func(_, _ string) { dials.Add(1) }})
	c := open(Endpoint{BaseURL: server.URL})
	for _, want := range []int32{1, 1, 2} {
		_, err := c.Stream(ctx, nil)
		require.NoError(t, err)
		assert.Equal(t, want, dials.Load())
	}
}

func TestAFailedAttemptLeavesNothingInTheReply(t *testing.T) {
	server := llmtest.New(t, llmtest.Fail(503, ""), llmtest.Events(says(`"content":"lost"`), `{"error":"retry in 1ms"}`), llmtest.Say("kept"))
	reply, err := llm.Ask(t.Context(), open(Endpoint{BaseURL: server.URL}), llm.AskOptions{})
	require.NoError(t, err)
	assert.Equal(t, "kept", reply.Text)
}

func TestErrorsNameTheServerButNoSecret(t *testing.T) {
	e := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "bad "+r.Header.Get("Authorization"), http.StatusUnauthorized)
	})
	secretive := Endpoint{BaseURL: strings.Replace(e.BaseURL, "//", "//me:secret@", 1) + "?token=secret", Key: "sk-secret"}
	_, err := open(secretive).Stream(t.Context(), nil)
	assert.ErrorContains(t, err, e.BaseURL+" refused the API key")
	assert.NotContains(t, err.Error(), "secret")
}

func TestAServerThatHangsUpIsUnreachable(t *testing.T) {
	e := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	_, err := open(e).Stream(t.Context(), nil)
	assert.Equal(t, llm.Unreachable, failure(t, err).Kind)
	assert.ErrorContains(t, err, "Cannot reach "+e.BaseURL)
}

func TestARedirectIsNamedAndNotFollowed(t *testing.T) {
	e := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/login", http.StatusFound) })
	_, err := open(e).Stream(t.Context(), nil)
	assert.ErrorContains(t, err, "it redirects to /login")
}

func TestAnAddressThatIsNoURLIsNamed(t *testing.T) {
	_, err := open(Endpoint{BaseURL: "no address"}).Stream(t.Context(), nil)
	assert.ErrorContains(t, err, "not a URL")
}

func TestModelsAreListedInOrder(t *testing.T) {
	for body, want := range map[string][]string{
		`{"data":[{"id":"b"},{"id":"a"},{"id":"b"},{}]}`: {"a", "b"},
		`{"object":"list","data":null}`:                  {},
		`{"error":"no such route"}`:                      nil,
		`<html>`:                                         nil,
	} {
		ids, err := Models(t.Context(), serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }))
		assert.Equal(t, want, ids)
		if want == nil {
			assert.ErrorContains(t, err, "not a list of models")
		}
	}
}

func TestListingModelsTestsTheKey(t *testing.T) {
	server := llmtest.New(t)
	server.RequireKey("right")
	_, err := Models(t.Context(), Endpoint{BaseURL: server.URL, Key: "wrong"})
	assert.Equal(t, llm.Auth, failure(t, err).Kind)
	assert.Equal(t, fault.Provider, fault.CodeOf(err))

	ids, err := Models(t.Context(), Endpoint{BaseURL: server.URL, Key: "right"})
	require.NoError(t, err)
	assert.Equal(t, []string{llmtest.Model}, ids)
}
