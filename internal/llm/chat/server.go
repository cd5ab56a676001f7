package chat

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"belay/internal/llm"
)

// Endpoint is a server and the key for it, which may be empty.
type Endpoint struct {
	BaseURL string // such as https://api.openai.com/v1
	Key     string
}

const maxErrorBody = 64 << 10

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

// server sends requests to an endpoint and words its failures.
type server struct {
	base     *url.URL // nil if the endpoint's URL is unusable
	label    string   // the URL, less the parts that can hold a secret
	key      string
	patience patience
}

func newServer(e Endpoint) server {
	s := server{label: "the model's server", key: strings.TrimSpace(e.Key), patience: hosted}
	base, err := url.Parse(e.BaseURL)
	if err != nil || base.Host == "" {
		return s
	}
	s.base = base
	s.label = base.Scheme + "://" + base.Host + strings.TrimRight(base.Path, "/")
	if ip, _ := netip.ParseAddr(base.Hostname()); ip.IsLoopback() || ip.IsPrivate() || base.Hostname() == "localhost" {
		s.patience = local
	}
	return s
}

func (s server) fail(kind llm.Kind, message string) error {
	return &llm.Error{Kind: kind, Server: s.label, Message: llm.Quote(message, s.key)}
}

// failWith classifies an error that arrived in a successful response.
func (s server) failWith(body string) error {
	return llm.Classify(llm.Failure{Server: s.label, Key: s.key, Body: body})
}

// send makes a request whose body is the given parts, uncopied. It returns a
// successful response, or an *llm.Error.
func (s server) send(ctx context.Context, method, path string, body ...[]byte) (*http.Response, error) {
	request, err := s.request(ctx, method, path, body)
	if err != nil {
		return nil, s.fail(llm.NotFound, err.Error())
	}
	response, err := client.Do(request)
	if err != nil {
		// Unwrapped, the error no longer repeats the URL.
		return nil, s.fail(llm.Unreachable, errors.Unwrap(err).Error())
	}
	if response.StatusCode/100 == 2 {
		return response, nil
	}
	defer response.Body.Close()
	if response.StatusCode/100 == 3 {
		return nil, s.fail(llm.NotFound, "it redirects to "+response.Header.Get("Location"))
	}
	text, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody)) // the status is enough
	return nil, llm.Classify(llm.Failure{
		Server: s.label, Key: s.key, Status: response.StatusCode, Header: response.Header, Body: string(text),
	})
}

func (s server) request(ctx context.Context, method, path string, body [][]byte) (*http.Request, error) {
	if s.base == nil {
		return nil, errors.New("its address is not a URL")
	}
	request, err := http.NewRequestWithContext(ctx, method, s.base.JoinPath(path).String(), http.NoBody)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "belay")
	if s.key != "" {
		request.Header.Set("Authorization", "Bearer "+s.key)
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
