package mcp

import (
	"context"
	"errors"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"belay/internal/base/diag"
)

const (
	maxMessage = 16 << 20
	// handshakeVersion is the last protocol version that begins with initialize.
	handshakeVersion = "2025-11-25"
	// farewellTime is how long a remote server gets to hear that its session is over.
	farewellTime = time.Second
)

var errTooLarge = errors.New("it sent a message of more than 16 MiB")

// carrier takes messages to a server and back.
type carrier interface {
	sdk.Transport
	io.Closer
	// explain says what an error means, and what the server printed.
	explain(cause error) (reason, output string)
}

// link is one run of a program, or one session with a remote server.
type link struct {
	carrier carrier
	session *sdk.ClientSession // nil until the handshake is done
	stale   chan struct{}      // what it offers has changed
	life    context.Context    // its cause is why the link broke
	drop    context.CancelCauseFunc
	// gone is closed once the server's state tells of the link's end, and
	// failure says why.
	gone    chan struct{}
	failure string

	enquiries enquiries
}

func newLink(ctx context.Context, d Definition, o Options) (*link, error) {
	l := &link{stale: make(chan struct{}, 1), gone: make(chan struct{})}
	var err error
	if d.Transport == HTTP {
		l.carrier, err = newRemote(d, o.Logins, l.enquiries.overhear)
	} else {
		l.carrier, err = startProgram(d, o, l.enquiries.overhear)
	}
	if err != nil {
		return nil, err
	}
	l.life, l.drop = context.WithCancelCause(ctx)
	return l, nil
}

// greet does the handshake. An empty version is the newest.
func (l *link) greet(ctx context.Context, dir, version string) error {
	client := sdk.NewClient(&sdk.Implementation{Name: "belay", Title: "Belay", Version: "1"}, &sdk.ClientOptions{
		ElicitationHandler:         l.elicit,
		ToolListChangedHandler:     func(context.Context, *sdk.ToolListChangedRequest) { l.markStale() },
		PromptListChangedHandler:   func(context.Context, *sdk.PromptListChangedRequest) { l.markStale() },
		ResourceListChangedHandler: func(context.Context, *sdk.ResourceListChangedRequest) { l.markStale() },
	})
	root := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(dir), "/")}
	//nolint:staticcheck // servers in use still ask for roots
	client.AddRoots(&sdk.Root{URI: root.String(), Name: filepath.Base(dir)})

	// Parts of the handshake do not watch ctx.
	defer context.AfterFunc(ctx, func() { _ = l.carrier.Close() })()
	session, err := client.Connect(ctx, l.carrier, &sdk.ClientSessionOptions{ProtocolVersion: version})
	if err != nil {
		return err
	}
	l.session = session
	go func() {
		err := diag.Guard(session.Wait)
		if err == nil {
			err = io.EOF
		}
		l.drop(err)
	}()
	return nil
}

// wasRefused reports whether the server wants a token, which no restart would bring.
func (l *link) wasRefused() bool {
	r, isRemote := l.carrier.(*remote)
	return isRemote && r.refused.Load()
}

func (l *link) markStale() {
	select {
	case l.stale <- struct{}{}:
	default:
	}
}

// wantsNewest reports whether a server turned initialize down as unknown.
func wantsNewest(err error) bool {
	refusal, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && slices.Contains([]int64{
		sdk.CodeUnsupportedProtocolVersion, jsonrpc.CodeMethodNotFound, jsonrpc.CodeInvalidParams,
		jsonrpc.CodeInvalidRequest,
	}, refusal.Code)
}

// check drops a session that the remote server has forgotten, which not all of
// them say in the way that the SDK knows.
func (l *link) check(ctx context.Context) {
	if l.session.ID() == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, streamPatience)
	defer cancel()
	err := l.session.Ping(ctx, nil)
	refusal, _ := errors.AsType[*jsonrpc.Error](err)
	if err != nil && ctx.Err() == nil && (refusal == nil || refusal.Code != jsonrpc.CodeMethodNotFound) {
		l.drop(err)
	}
}

func (l *link) close() {
	l.drop(nil)
	if l.session != nil {
		hurry := time.AfterFunc(farewellTime, func() { _ = l.carrier.Close() })
		defer hurry.Stop()
		_ = l.session.Close() // it repeats why the link broke
	}
	_ = l.carrier.Close()
}
