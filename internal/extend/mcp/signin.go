package mcp

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"belay/internal/base/diag"
	"belay/internal/base/fault"
	"belay/internal/base/secret"
)

// signInPatience is how long the user has in the browser.
const signInPatience = 10 * time.Minute

// SignIn takes the user through a server's OAuth flow, and keeps the token. It
// calls show with the page to open. Nothing but the user's own request leads here.
func SignIn(ctx context.Context, d Definition, o Options, show func(page string)) error {
	e := expand(d, o)
	if e.loginAddress() == "" {
		return fault.New(fault.Invalid,
			"The MCP server %s takes no sign-in: it is a program, or has an Authorization header.", d.Name)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, signInPatience, errors.New("the browser did not come back in time"))
	defer cancel()
	if err := signIn(ctx, e.Definition, o.Logins, show); err != nil {
		reason := secret.Clip(o.Logins.redact(e.redact(err.Error())), maxErrorOutput)
		return fault.New(fault.Invalid, "Signing in to %s failed: %s.", d.Name, strings.TrimSuffix(reason, "."))
	}
	return nil
}

func signIn(ctx context.Context, d Definition, logins *Logins, show func(string)) error {
	if !isSafeForTokens(d.URL) {
		return errors.New("its url must begin with https, or a token could be overheard")
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprintf("127.0.0.1:%d", d.OAuth.CallbackPort))
	if err != nil {
		return err
	}
	defer listener.Close()
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL:           "http://" + listener.Addr().String() + "/callback",
		Client:                oauthClient(),
		RequestRefreshToken:   true,
		AcceptUnadvertisedIss: true,
		AuthorizationCodeFetcher: func(ctx context.Context, a *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			return awaitBrowser(ctx, listener, a.URL, show)
		},
		NewTokenSource: func(_ context.Context, c *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			in := login{c.ClientID, c.ClientSecret, c.Endpoint.TokenURL, c.Endpoint.AuthStyle, token}
			return oauth2.StaticTokenSource(token), logins.save(d.URL, in)
		},
	}
	identify(config, d.OAuth)
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return err
	}
	// The refusal of a request without a token says where to get one.
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, d.URL,
		strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	response, err := config.Client.Do(request)
	if err != nil {
		return err
	}
	_ = response.Body.Close()
	refusal := &http.Response{StatusCode: http.StatusUnauthorized, Header: response.Header, Body: http.NoBody}
	return handler.Authorize(ctx, request, refusal)
}

// identify says who Belay is: the client that the user registered, or a new one.
func identify(config *auth.AuthorizationCodeHandlerConfig, given OAuth) {
	if given.CallbackPort != 0 { // the address that was registered for Claude Code
		config.RedirectURL = fmt.Sprintf("http://localhost:%d/callback", given.CallbackPort)
	}
	if given.ClientID != "" {
		config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: given.ClientID}
		if given.ClientSecret != "" {
			config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: given.ClientSecret}
		}
		return
	}
	config.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{
		Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "Belay", RedirectURIs: []string{config.RedirectURL}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		},
	}
}

func isSafeForTokens(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	isLocal := u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()
	return u.Scheme == "https" || u.Scheme == "http" && isLocal
}

// awaitBrowser shows the page, and waits until it sends the browser back. A
// request without the page's state, which any site could make, changes nothing.
func awaitBrowser(
	ctx context.Context, listener net.Listener, page string, show func(string),
) (*auth.AuthorizationResult, error) {
	address, err := url.Parse(page)
	if err != nil || !isSafeForTokens(page) {
		return nil, errors.New("its sign-in page is not an https address")
	}
	answers := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: oauthPatience}
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != address.Query().Get("state") {
			http.Error(w, "This is not the sign-in that Belay is waiting for.", http.StatusBadRequest)
			return
		}
		fmt.Fprintln(w, "You can close this page, and go back to Belay.")
		select {
		case answers <- r.URL.Query():
		default:
		}
	})
	go func() {
		defer diag.Recover(ctx)
		_ = server.Serve(listener) // it ends with the listener
	}()
	defer func() {
		closing, cancel := context.WithTimeout(ctx, farewellTime)
		defer cancel()
		_ = server.Shutdown(closing) // lets the page reach the browser
		_ = server.Close()
	}()
	show(page)
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case answer := <-answers:
		if answer.Get("code") == "" {
			why := strings.TrimSpace(answer.Get("error") + " " + answer.Get("error_description"))
			return nil, fmt.Errorf("it was refused (%s)", why)
		}
		return &auth.AuthorizationResult{
			Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss"),
		}, nil
	}
}
