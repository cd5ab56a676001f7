// Package oauthtest is an MCP server on loopback that needs a sign-in, with the
// authorization server for it. That enforces registration, PKCE, the resource
// indicator, and codes and refresh tokens that work once.
package oauthtest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"
)

// Server has a tool "whoami" that repeats its token, a prompt "triage" and a resource.
type Server struct {
	URL  string // of the MCP endpoint
	base string

	mu        sync.Mutex
	clients   map[string]string     // each one's redirect
	codes     map[string]url.Values // what each was asked for with
	access    map[string]bool
	refresh   map[string]bool
	renewals  int
	approvals int
}

// New starts one, which ends with the test.
func New(t *testing.T) *Server {
	s := &Server{
		clients: map[string]string{}, codes: map[string]url.Values{}, access: map[string]bool{},
		refresh: map[string]bool{},
	}
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.base, s.URL = server.URL, server.URL+"/mcp"
	mux.HandleFunc("/about", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, map[string]any{"resource": s.URL, "authorization_servers": []string{s.base}})
	})
	mux.HandleFunc("/.well-known/oauth-authorization-server", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, map[string]any{
			"issuer": s.base, "authorization_endpoint": s.base + "/o/authorize", "token_endpoint": s.base + "/o/token",
			"registration_endpoint": s.base + "/o/register", "code_challenge_methods_supported": []string{"S256"},
		})
	})
	mux.HandleFunc("POST /o/register", s.register)
	mux.HandleFunc("GET /o/authorize", s.authorize)
	mux.HandleFunc("POST /o/token", s.token)
	mux.Handle("/mcp", s.guarded(tracker(t)))
	return s
}

// Expire makes the access tokens worthless.
func (s *Server) Expire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.access)
}

// Counts returns how often the sign-in page was opened, and a token renewed.
func (s *Server) Counts() (approvals, renewals int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.approvals, s.renewals
}

func reply(w http.ResponseWriter, status int, body map[string]any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func (s *Server) register(w http.ResponseWriter, r *http.Request) {
	var client struct {
		Redirects []string `json:"redirect_uris"`
	}
	if json.NewDecoder(r.Body).Decode(&client) != nil || len(client.Redirects) != 1 {
		reply(w, http.StatusBadRequest, map[string]any{"error": "invalid_client_metadata"})
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	id := rand.Text()
	s.clients[id] = client.Redirects[0]
	reply(w, http.StatusCreated, map[string]any{"client_id": id, "token_endpoint_auth_method": "none"})
}

func (s *Server) authorize(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	q := r.URL.Query()
	back := s.clients[q.Get("client_id")]
	if back != q.Get("redirect_uri") || q.Get("resource") != s.URL || q.Get("code_challenge_method") != "S256" {
		http.Error(w, "invalid_request", http.StatusBadRequest)
		return
	}
	code := rand.Text()
	s.codes[code] = q
	s.approvals++
	http.Redirect(w, r, back+"?"+url.Values{"code": {code}, "state": {q.Get("state")}}.Encode(), http.StatusFound)
}

func (s *Server) token(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	asked := s.codes[r.FormValue("code")]
	delete(s.codes, r.FormValue("code"))
	switch {
	case asked.Get("code_challenge") == oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) &&
		asked.Get("client_id") == r.FormValue("client_id"):
	case s.refresh[r.FormValue("refresh_token")] && s.clients[r.FormValue("client_id")] != "":
		delete(s.refresh, r.FormValue("refresh_token"))
		s.renewals++
	default:
		reply(w, http.StatusBadRequest, map[string]any{"error": "invalid_grant"})
		return
	}
	access, refresh := "access"+rand.Text(), "refresh"+rand.Text()
	s.access[access], s.refresh[refresh] = true, true
	reply(w, http.StatusOK,
		map[string]any{"access_token": access, "refresh_token": refresh, "token_type": "Bearer", "expires_in": 3600})
}

func (s *Server) guarded(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		valid := s.access[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
		s.mu.Unlock()
		if !valid {
			w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="`+s.base+`/about"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func tracker(t *testing.T) http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "tracker"}, &mcp.ServerOptions{Instructions: "Ask whoami first."})
	t.Cleanup(func() {
		for session := range server.Sessions() { // a client that has signed out cannot end its own
			_ = session.Close()
		}
	})
	server.AddTool(&mcp.Tool{Name: "whoami", InputSchema: map[string]any{"type": "object"}},
		func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			text := "You hold " + strings.TrimPrefix(r.Extra.Header.Get("Authorization"), "Bearer ")
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil
		})
	server.AddPrompt(&mcp.Prompt{Name: "triage", Arguments: []*mcp.PromptArgument{{Name: "area", Required: true}}},
		func(_ context.Context, r *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			text := &mcp.TextContent{Text: "Triage the bugs in " + r.Params.Arguments["area"] + "."}
			return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: text}}}, nil
		})
	server.AddResource(&mcp.Resource{URI: "bug://7", Name: "Bug 7"},
		func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: "The rope frays."}}}, nil
		})
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
}
