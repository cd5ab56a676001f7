package engine

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/llm"
	"belay/internal/core/event"
	"belay/internal/core/failover"
	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/host/config"
	"belay/internal/service/settings"
	"belay/internal/testkit/llmtest"
)

// provider adds another scripted server to the settings.
func (w *world) provider(name string, wire llm.Wire, turns ...llmtest.Turn) *llmtest.Server {
	w.t.Helper()
	server := llmtest.New(w.t, turns...)
	w.configure(config.SetProvider(name, server.URL, wire))
	return server
}

func (w *world) configure(edits ...config.Edit) {
	w.t.Helper()
	require.NoError(w.t, config.Save(w.home, edits...))
}

func (w *world) pool(strategy config.Policy, models ...string) {
	w.t.Helper()
	w.configure(config.SetPool("night", config.Pool{Models: models, Strategy: strategy}),
		config.SetDefaultModel("pool:night"))
}

func (w *world) key(account, key string) {
	w.t.Helper()
	_, err := w.Settings.AddProvider(w.t.Context(), settings.NewProvider{
		Connection: settings.Connection{Name: "test", Account: account, Key: key},
	})
	require.NoError(w.t, err)
}

func (w *world) health() (states []failover.State) {
	w.t.Helper()
	health, err := w.Settings.Health(w.t.Context(), settings.HealthQuery{})
	require.NoError(w.t, err)
	for _, m := range health.Choices[0].Members {
		states = append(states, m.State)
	}
	return states
}

func (w *world) waiting(id session.ID) event.Wait {
	w.t.Helper()
	w.until(func() bool { return w.ok(w.Sessions.Get(w.t.Context(), id)).Wait != nil })
	return *w.ok(w.Sessions.Get(w.t.Context(), id)).Wait
}

// backIn refuses a request, and names a reset so many seconds away.
func backIn(seconds int, body string) llmtest.Turn {
	return func(rw http.ResponseWriter, _ *llmtest.Request) {
		rw.Header().Set("Retry-After", fmt.Sprint(seconds))
		http.Error(rw, body, http.StatusTooManyRequests)
	}
}

func keysSeen(server *llmtest.Server) (keys []string) {
	for _, r := range server.Requests() {
		keys = append(keys, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	}
	return keys
}

func TestAPoolMovesAcrossWiresMidTurnAndStaysWithWhoeverAnswered(t *testing.T) {
	w := newWorld(t)
	first := w.provider("first", llm.Anthropic, llmtest.Thinking("private", shell("echo 1 >> ran")),
		llmtest.Cut(shell("echo cut >> ran")))
	second := w.provider("second", llm.Responses, llmtest.Thinking("mine", shell("echo 2 >> ran")), shell("sleep 0.6"),
		claim)
	w.pool(config.Ordered, "first:a", "second:b")
	id := w.startGoal(permission.Auto, 5)
	v := w.settle(id)

	assert.Equal(t, listing.Complete, v.Status)
	assert.Equal(t, "1\n2\n", w.file("ran"))
	assert.Len(t, first.Requests(), 2, "its cooldown is over, but the cache is with the other")
	assert.NotContains(t, string(second.Requests()[0].Raw), "private")
	assert.Equal(t, []event.ModelSwitch{{From: "first:a", To: "second:b"}}, logged[event.ModelSwitch](w, id))
	assert.Equal(t, "second:b", v.Answering)
}

func TestHealthIsSharedAndTheGoalWaitsWhenEveryMemberCools(t *testing.T) {
	w := newWorld(t, backIn(7200, "slow down"))
	other := w.provider("other", llm.Chat, llmtest.Say("Hi."), backIn(3600, "slow down"))
	w.pool(config.Ordered, "test:a", "other:b")
	w.settle(w.chat(permission.Auto, "Hello"))
	assert.Equal(t, []failover.State{failover.Cooling, failover.Available}, w.health())

	second := w.process(false)
	id := second.startGoal(permission.Auto, 5)
	assert.Contains(t, second.waiting(id).Cause, "other:b: ")
	assert.Len(t, w.model.Requests(), 1, "the other process knew not to ask")

	w.model.Add(claim)
	_, err := w.Settings.Retry(t.Context())
	require.NoError(t, err)
	assert.Equal(t, listing.Complete, second.settle(id).Status)
	assert.Len(t, other.Requests(), 2)
	assert.Len(t, logged[event.WaitEnd](w, id), 1)
}

func TestABalancedPoolSharesOutSessions(t *testing.T) {
	w := newWorld(t)
	other := w.provider("other", llm.Chat)
	w.model.Always(llmtest.Say("Hi."))
	other.Always(llmtest.Say("Hi."))
	w.pool(config.Balanced, "test:a", "other:b")
	for i := range 4 {
		id := w.chat(permission.Auto, fmt.Sprint("Hello ", i))
		w.settle(id)
		w.send(id, "Again")
		assert.Equal(t, []string{"test:a", "other:b"}[i%2], w.settle(id).Answering)
		assert.Empty(t, logged[event.ModelSwitch](w, id))
	}
}

func TestASpentAccountGivesWayToTheNextAndThenToAChannel(t *testing.T) {
	w := newWorld(t, backIn(86400, "insufficient_quota"), shell("true"), llmtest.Fail(402, "Insufficient Balance"))
	w.key("", "key-one")
	w.key("spare", "key-two")
	channel := w.provider("gateway", llm.Chat, claim)
	w.configure(config.SetModel("test:scripted", config.Model{Channels: []string{"gateway:maker/scripted"}}))

	assert.Equal(t, listing.Complete, w.settle(w.startGoal(permission.Auto, 5)).Status)
	assert.Equal(t, []string{"key-one", "key-two", "key-two"}, keysSeen(w.model))
	assert.Equal(t, []string{""}, keysSeen(channel), "a key goes only to its own provider")
	assert.Equal(t, "maker/scripted", channel.Requests()[0].Model)
	assert.Equal(t, []failover.State{failover.Cooling, failover.Attention, failover.Available}, w.health())
}

func TestAFixedAccountNeverFallsBackAndThePauseSaysWhich(t *testing.T) {
	w := newWorld(t, llmtest.Fail(402, "Insufficient Balance"))
	w.key("", "key-one")
	w.key("spare", "key-two")
	w.configure(config.SetAccounts("test", []string{"default", "spare"}, config.Fixed))
	w.provider("other", llm.Chat).RequireKey("right")
	w.pool(config.Ordered, "test:a", "other:b")
	id := w.startGoal(permission.Auto, 5)
	reason := w.settle(id).Goal.Reason
	assert.Equal(t, goal.ProviderFailed, reason.Code)
	assert.Regexp(t, "^test:a: The account .* out of credit.*\nother:b: .* refused the API key", reason.Message)

	w.model.Add(claim)
	w.resume(id, "")
	assert.Equal(t, listing.Complete, w.settle(id).Status, "resuming tries again at once")
	assert.Equal(t, []string{"key-one", "key-one"}, keysSeen(w.model))
}

func TestAnExpiredKeyIsReadAgainBeforeAnySwitch(t *testing.T) {
	w := newWorld(t)
	vault := filepath.Join(t.TempDir(), "key")
	rotate := func(key string) {
		require.NoError(t, os.WriteFile(vault, []byte(key+"\nnot the key\n"), 0o600))
		w.model.RequireKey(key)
	}
	rotate("token-one")
	w.settings(fmt.Sprintf("key_command = 'echo unlocking >&2; cat %s'\n", vault))
	w.model.Add(llmtest.Then(func() { rotate("token-two") }, shell("true")), claim)
	other := w.provider("other", llm.Chat)
	w.pool(config.Ordered, "test:a", "other:b")

	assert.Equal(t, listing.Complete, w.settle(w.startGoal(permission.Auto, 5)).Status)
	assert.Equal(t, []string{"token-one", "token-two"}, keysSeen(w.model))
	assert.Empty(t, other.Requests())
}

func TestAKeyCommandThatFailsIsNamedAndNothingIsSent(t *testing.T) {
	w := newWorld(t)
	w.settings("key_command = 'echo vault is locked >&2; exit 3'\n")
	assert.Contains(t, w.settle(w.startGoal(permission.Auto, 5)).Goal.Reason.Message,
		"The key for test cannot be read: its command failed with exit code 3: vault is locked")
}

func TestAllSwitchingSharesOneBudgetAndAWrongRequestIsSentOnceToEach(t *testing.T) {
	w := newWorld(t)
	other := w.provider("other", llm.Chat)
	w.model.Always(llmtest.Fail(503, "down"))
	other.Always(llmtest.Fail(503, "down"))
	w.pool(config.Ordered, "test:a", "other:b")
	assert.Contains(t, w.settle(w.chat(permission.Auto, "Hello")).Failure.Message, "down")
	assert.Len(t, w.model.Requests(), failover.MaxAttempts/2)
	assert.Len(t, other.Requests(), failover.MaxAttempts/2)

	w.model.Reset(llmtest.Fail(400, "no tools here"))
	other.Reset(llmtest.Fail(400, "nor here"))
	assert.Contains(t, w.settle(w.chat(permission.Auto, "Again")).Failure.Message, "no tools here")
}

func TestAGoalOutlastsAServerThatGoesAway(t *testing.T) {
	w := newWorld(t)
	server := httptest.NewServer(w.model)
	address := server.Listener.Addr().String()
	w.configure(config.SetProvider("test", server.URL+"/v1", llm.Chat))
	w.model.Add(shell("until test -f down; do sleep 0.01; done"))
	id := w.startGoal(permission.Auto, 5)
	w.until(func() bool { return len(logged[event.ModelReply](w, id)) == 1 })
	server.Close()
	w.put("down", "")
	// Ending each cooldown stands in for the minutes that would pass.
	w.until(func() bool {
		v := w.ok(w.Sessions.Get(t.Context(), id))
		if v.Retry != nil && v.Retry.Attempt < failover.MaxAttempts && w.health()[0] == failover.Cooling {
			require.NoError(t, w.store.ClearHealth(""))
		}
		return len(logged[event.Wait](w, id)) > 0
	})
	assert.Contains(t, logged[event.Wait](w, id)[0].Cause, "Cannot reach")
	assert.Equal(t, goal.Active, w.ok(w.Sessions.Get(t.Context(), id)).Goal.Phase)

	w.model.Add(claim)
	listener, err := net.Listen("tcp", address)
	require.NoError(t, err)
	server = &httptest.Server{Listener: listener, Config: &http.Server{Handler: w.model}}
	server.Start()
	defer server.Close()
	w.until(func() bool {
		require.NoError(t, w.store.ClearHealth(""))
		return w.Sessions.Done(id) == nil
	})
	assert.Equal(t, listing.Complete, w.settle(id).Status)
	assert.Len(t, w.model.Requests(), 2)
}
