package acpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	acp "github.com/coder/acp-go-sdk"

	"belay/internal/base/fault"
)

const (
	protocolVersion = 1
	// connectTime allows for npx downloading the agent first.
	connectTime = 3 * time.Minute
	// silentLogin uses what Cursor's own login command has saved. Other agents'
	// methods open a browser or change their settings.
	silentLogin = "cursor_login"

	codeLoginRequired = -32000
	codeQuotaExceeded = -32003
	codeInternal      = -32603
)

// greeting is what Belay uses of the result of initialize.
type greeting struct {
	ProtocolVersion   int
	AgentCapabilities acp.AgentCapabilities
	AuthMethods       []loginMethod
}

type loginMethod struct{ ID, Name, Description string }

// Connect starts an agent and opens its session: the saved one if o.Resume is
// set, and then no other. The agent outlives ctx; if ctx ends first, its error
// is returned. Any other error has the code fault.Provider.
func Connect(ctx context.Context, o Options) (*Agent, error) {
	a, err := start(o)
	if err != nil {
		return nil, fault.New(fault.Provider, "The agent %s cannot start: %w.", o.Name, err)
	}
	bounded, cancel := context.WithTimeoutCause(ctx, connectTime, errors.New("it did not answer within 3 minutes"))
	defer cancel()
	what := "cannot start"
	g, err := a.greet(bounded)
	if err == nil {
		if o.Resume != "" {
			what = "cannot resume its saved session"
		}
		err = a.logInAndOpen(bounded, g)
	}
	if err == nil && o.Mode != "" {
		what = fmt.Sprintf("cannot be put in its mode %q", o.Mode)
		request := acp.SetSessionModeRequest{SessionId: acp.SessionId(a.Session()), ModeId: acp.SessionModeId(o.Mode)}
		_, err = call[json.RawMessage](bounded, a, acp.AgentMethodSessionSetMode, request)
	}
	if err == nil {
		return a, nil
	}
	a.Close()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, a.fail(what, err)
}

func (a *Agent) greet(ctx context.Context) (greeting, error) {
	request := acp.InitializeRequest{
		ProtocolVersion: protocolVersion,
		ClientInfo:      &acp.Implementation{Name: "belay", Title: new("Belay"), Version: "1"},
	}
	if a.options.Forms {
		request.ClientCapabilities.Elicitation = &acp.ElicitationCapabilities{Form: &acp.ElicitationFormCapabilities{}}
	}
	g, err := call[greeting](ctx, a, acp.AgentMethodInitialize, request)
	if err == nil && g.ProtocolVersion != protocolVersion {
		err = fmt.Errorf("it speaks version %d of the protocol, and Belay version %d", g.ProtocolVersion,
			protocolVersion)
	}
	return g, err
}

func (a *Agent) logInAndOpen(ctx context.Context, g greeting) error {
	a.logins = g.AuthMethods
	err := a.open(ctx, g.AgentCapabilities)
	if !needsLogin(err) {
		return err
	}
	if slices.ContainsFunc(g.AuthMethods, func(m loginMethod) bool { return m.ID == silentLogin }) {
		_, err = call[json.RawMessage](ctx, a, acp.AgentMethodAuthenticate,
			acp.AuthenticateRequest{MethodId: silentLogin})
		if err == nil {
			err = a.open(ctx, g.AgentCapabilities)
			if !needsLogin(err) {
				return err
			}
		}
	}
	return adviseLogin(err, g.AuthMethods)
}

// needsLogin reads the message too, since an agent may wrap the error in another code.
func needsLogin(err error) bool {
	r, ok := errors.AsType[refusal](err)
	return ok &&
		(r.Code == codeLoginRequired || strings.Contains(strings.ToLower(r.Error()), "authentication required"))
}

func adviseLogin(err error, methods []loginMethod) error {
	var ways []string
	for _, m := range methods {
		ways = append(ways, strings.TrimSuffix(cmp.Or(m.Description, m.Name, m.ID), "."))
	}
	advice := "Log in with the agent's own command in a terminal, then try again"
	if len(ways) > 0 {
		advice += ". It offers: " + clip(strings.Join(ways, "; "), maxQuote)
	}
	return fmt.Errorf("%s. %s", strings.TrimSuffix(err.Error(), "."), advice)
}

// opening is the request that makes, loads or resumes a session.
type opening struct {
	SessionID  string          `json:"sessionId,omitempty"`
	Cwd        string          `json:"cwd"`
	McpServers []acp.McpServer `json:"mcpServers"`
	Meta       json.RawMessage `json:"_meta,omitempty"`
}

// open leaves the models to models.read. A replay is dropped, like every
// update that comes outside a prompt.
func (a *Agent) open(ctx context.Context, can acp.AgentCapabilities) error {
	dir, err := filepath.Abs(a.options.Shell.Dir)
	if err != nil {
		return err
	}
	request := opening{a.options.Resume, dir, a.tools.servers(), a.options.Meta}
	if a.options.Resume == "" {
		session, err := call[struct{ SessionID string }](ctx, a, acp.AgentMethodSessionNew, request)
		if err == nil && session.SessionID == "" {
			return errors.New("its session has no id")
		}
		a.session.Store(&session.SessionID)
		return err
	}
	method := acp.AgentMethodSessionResume
	if can.SessionCapabilities.Resume == nil {
		if !can.LoadSession {
			return errors.New("it keeps no sessions once it has stopped")
		}
		method = acp.AgentMethodSessionLoad
	}
	_, err = call[json.RawMessage](ctx, a, method, request)
	return err
}
