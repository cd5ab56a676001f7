package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"
)

// streamPatience bounds the wait for the optional stream of notifications. The
// SDK opens it during the handshake, and some proxies hold its headers back.
const streamPatience = 3 * time.Second

// remote is a server that Belay reaches by HTTP. It sends nothing to any origin
// but the configured one, and bounds what the SDK would read whole.
type remote struct {
	address  *url.URL
	headers  map[string]string
	overhear func([]byte)
	base     *http.Transport
	life     context.Context
	end      context.CancelFunc
	refused  atomic.Bool // the last answer was 401 or 403

	name    string
	logins  *Logins
	account string // see Address
	token   atomic.Pointer[oauth2.Token]
}

func newRemote(d Definition, logins *Logins, overhear func([]byte)) (*remote, error) {
	address, err := url.Parse(d.URL)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("its url is not an http or https address")
	}
	r := &remote{address: address, headers: d.Headers, overhear: overhear}
	r.name, r.logins, r.account = d.Name, logins, d.loginAddress()
	r.base = &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute}
	r.life, r.end = context.WithCancel(context.Background())
	return r, nil
}

func (r *remote) Connect(ctx context.Context) (sdk.Connection, error) {
	transport := sdk.StreamableClientTransport{
		Endpoint: r.address.String(), HTTPClient: &http.Client{Transport: r}, MaxEventSize: maxMessage,
	}
	return transport.Connect(ctx)
}

func (r *remote) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != r.address.Scheme || !strings.EqualFold(request.URL.Host, r.address.Host) {
		return nil, fmt.Errorf("it redirects to %s://%s; if you trust that, put it in the url", request.URL.Scheme,
			request.URL.Host)
	}
	ctx, cancel := context.WithCancel(request.Context())
	untie := context.AfterFunc(r.life, cancel)
	release := func() { untie(); cancel() }
	request = request.Clone(ctx)
	for name, value := range r.headers {
		if value != "" && request.Header.Get(name) == "" {
			request.Header.Set(name, value)
		}
	}
	listening := request.Method == http.MethodGet && request.Header.Get("Last-Event-ID") == ""
	if listening {
		defer time.AfterFunc(streamPatience, cancel).Stop()
	}
	response, err := r.send(request)
	if err != nil {
		defer release()
		if listening && ctx.Err() != nil {
			return &http.Response{StatusCode: http.StatusMethodNotAllowed, Body: http.NoBody, Request: request}, nil
		}
		return nil, err
	}
	r.refused.Store(response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden)
	kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	response.Body = &body{
		ReadCloser: response.Body, tap: lineTap{see: r.overhear}, release: release,
		endless: kind == "text/event-stream" && response.StatusCode == http.StatusOK,
	}
	return response, nil
}

// send adds the user's token, if there is one, and renews it once if it is rejected.
func (r *remote) send(request *http.Request) (*http.Response, error) {
	if !r.logins.Has(r.account) {
		r.token.Store(nil)
		return r.base.RoundTrip(request)
	}
	token := r.token.Load()
	if !token.Valid() {
		var err error
		token, err = r.logins.token(request.Context(), r.account, "")
		if err != nil {
			return nil, err
		}
	}
	response, err := r.sendWith(token, request)
	if err != nil || response.StatusCode != http.StatusUnauthorized {
		return response, err
	}
	_ = response.Body.Close()
	token, err = r.logins.token(request.Context(), r.account, token.AccessToken)
	if err != nil {
		return nil, err
	}
	again := request.Clone(request.Context())
	if request.GetBody != nil {
		again.Body, _ = request.GetBody() // it is in memory
	}
	return r.sendWith(token, again)
}

func (r *remote) sendWith(token *oauth2.Token, request *http.Request) (*http.Response, error) {
	r.token.Store(token)
	request.Header.Set("Authorization", "Bearer "+token.AccessToken)
	return r.base.RoundTrip(request)
}

// Close ends the requests that are still open.
func (r *remote) Close() error {
	r.end()
	r.base.CloseIdleConnections()
	return nil
}

func (r *remote) explain(cause error) (reason, output string) {
	if r.refused.Load() && r.account == "" {
		return `it refuses access. Put a valid token in its "headers", or take Authorization out and sign in`, ""
	}
	if r.refused.Load() {
		return "it refuses access. Sign in, in Settings or with `belay mcp login " + quoted(r.name) + "`", ""
	}
	if failed, ok := errors.AsType[*url.Error](cause); ok {
		cause = failed.Err
	}
	return cause.Error(), ""
}

type body struct {
	io.ReadCloser
	tap     lineTap
	release func()
	endless bool // a stream of events, each of which the SDK bounds
	size    int
}

func (b *body) Read(data []byte) (int, error) {
	if !b.endless && b.size > maxMessage {
		return 0, errTooLarge
	}
	n, err := b.ReadCloser.Read(data)
	b.size += n
	b.tap.pass(data[:n])
	return n, err
}

func (b *body) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}
