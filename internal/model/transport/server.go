package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"belay/internal/base/llm"
)

const (
	maxErrorBody = 64 << 10
	maxDocument  = 16 << 20

	anthropicVersion = "2023-06-01"
)

// client is shared so that connections are. It has no overall time limit: a
// reply may take as long as it keeps arriving.
var client = &http.Client{
	Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSHandshakeTimeout: 10 * time.Second,
		IdleConnTimeout:     90 * time.Second,
		MaxIdleConnsPerHost: 8,
		ForceAttemptHTTP2:   true,
		// Pings find a connection that died in system sleep, which every retry
		// would otherwise share.
		HTTP2: &http.HTTP2Config{SendPingTimeout: time.Minute},
	},
	// The key and the user's code go only where the user said.
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Server sends requests to an endpoint and words its failures.
type Server struct {
	base     *url.URL // nil if the endpoint's URL is unusable
	label    string   // the URL, less the parts that can hold a secret
	key      string
	headers  map[string]string
	secrets  []string // among the headers
	session  string   // for a server that routes by it
	wire     llm.Wire
	patience patience
}

// NewServer returns the server at e. An unusable address fails each request.
func NewServer(e llm.Endpoint) Server {
	s := Server{label: "the model's server", key: strings.TrimSpace(e.Key), wire: e.Wire, patience: hosted}
	s.headers, s.secrets = llm.DecodeFields[string](e.Headers), e.Secrets()
	base, err := url.Parse(e.BaseURL)
	if err != nil || base.Host == "" {
		return s
	}
	s.base = base
	path := strings.TrimRight(base.Path, "/")
	s.label = base.Scheme + "://" + base.Host + path
	// By convention an Anthropic address leaves out the version.
	if e.Wire == llm.Anthropic && !strings.HasSuffix(path, "/v1") {
		s.base = base.JoinPath("v1")
	}
	switch {
	case e.Patience > 0:
		s.patience = patience{bytes: e.Patience, events: 2 * e.Patience}
	case e.IsLocal():
		s.patience = local
	}
	return s
}

// Host returns the server's name, which tells whose dialect it speaks.
func (s Server) Host() string {
	if s.base == nil {
		return ""
	}
	return strings.ToLower(s.base.Hostname())
}

// Fail returns an *llm.Error at this server.
func (s Server) Fail(kind llm.Kind, message string) error {
	return &llm.Error{Kind: kind, Server: s.label, Message: llm.Quote(s.hide(message), s.key)}
}

// hide takes the headers' secrets out of a server's words, which may echo them.
func (s Server) hide(text string) string {
	for _, secret := range s.secrets {
		text = strings.ReplaceAll(text, secret, "[header]")
	}
	return text
}

// FailWith classifies an error that arrived in a successful response.
func (s Server) FailWith(body string) error { return s.classify(0, nil, body) }

// refusal is an *llm.Error with all that the server said, in lower case.
type refusal struct {
	error
	body string
}

func (r refusal) Unwrap() error { return r.error }

func (s Server) classify(status int, header http.Header, body string) error {
	return refusal{
		llm.Classify(llm.Failure{Server: s.label, Key: s.key, Status: status, Header: header, Body: s.hide(body)}),
		strings.ToLower(body),
	}
}

// Get returns the document at a path relative to the base URL, with any query.
func (s Server) Get(ctx context.Context, path string) ([]byte, error) {
	response, err := s.send(ctx, http.MethodGet, path)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	document, err := io.ReadAll(io.LimitReader(response.Body, maxDocument+1))
	if err != nil {
		return nil, s.Fail(llm.Unavailable, "its answer broke off")
	}
	if len(document) > maxDocument {
		return nil, s.Fail(llm.Unavailable, fmt.Sprintf("its answer is over %d MiB", maxDocument>>20))
	}
	return document, nil
}

// send makes a request whose body is the given parts, uncopied. It returns a
// successful response, or an *llm.Error.
func (s Server) send(ctx context.Context, method, path string, body ...[]byte) (*http.Response, error) {
	request, err := s.request(ctx, method, path, body)
	if err != nil {
		return nil, s.Fail(llm.NotFound, err.Error())
	}
	response, err := client.Do(request)
	if err != nil {
		// Unwrapped, the error no longer repeats the URL.
		return nil, s.Fail(llm.Unreachable, errors.Unwrap(err).Error())
	}
	if response.StatusCode/100 == 2 {
		return response, nil
	}
	defer response.Body.Close()
	if response.StatusCode/100 == 3 {
		kind := llm.Unreachable // a network's sign-in redirects for a while
		if response.StatusCode == http.StatusMovedPermanently || response.StatusCode == http.StatusPermanentRedirect {
			kind = llm.NotFound
		}
		return nil, s.Fail(kind, "it redirects to "+response.Header.Get("Location"))
	}
	text, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody)) // the status is enough
	return nil, s.classify(response.StatusCode, response.Header, string(text))
}

func (s Server) request(ctx context.Context, method, path string, body [][]byte) (*http.Request, error) {
	if s.base == nil {
		return nil, errors.New("its address is not a URL")
	}
	path, query, _ := strings.Cut(path, "?")
	address := s.base.JoinPath(path)
	address.RawQuery = strings.Trim(address.RawQuery+"&"+query, "&")
	request, err := http.NewRequestWithContext(ctx, method, address.String(), http.NoBody)
	if err != nil {
		return nil, err
	}
	s.introduce(request.Header)
	for name, value := range s.headers {
		request.Header.Set(name, value)
	}
	if len(body) == 0 {
		return request, nil
	}
	request.Header.Set("Content-Type", "application/json")
	// A nil value is not sent. It lets net/http repeat the POST when a pooled
	// connection turns out to have been closed.
	request.Header["Idempotency-Key"] = nil
	for _, part := range body {
		request.ContentLength += int64(len(part))
	}
	request.GetBody = func() (io.ReadCloser, error) {
		return io.NopCloser(new(net.Buffers(slices.Clone(body)))), nil
	}
	request.Body, err = request.GetBody()
	return request, err
}

func (s Server) introduce(header http.Header) {
	header.Set("User-Agent", "belay")
	if s.wire == llm.Anthropic {
		header.Set("Anthropic-Version", anthropicVersion)
	}
	if s.session != "" && s.Host() == "openrouter.ai" { // it then stays with one host, and its cache
		header.Set("X-Session-Id", s.session)
	}
	if s.key == "" {
		return
	}
	if s.wire == llm.Anthropic {
		header.Set("X-Api-Key", s.key)
	}
	// Those who imitate Anthropic differ in which of the two they read.
	if s.wire != llm.Anthropic || s.Host() != "api.anthropic.com" {
		header.Set("Authorization", "Bearer "+s.key)
	}
}
