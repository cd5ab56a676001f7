//go:build production || dev || bindings

package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wailsapp/wails/v2/pkg/runtime"

	"belay/internal/base/diag"
	"belay/internal/base/fault"
	"belay/internal/service/engine"
	"belay/internal/service/feed"
	"belay/internal/surface/api"
)

// Bridge is what the page can call. The API goes through Do rather than Wails'
// asset server, whose replies stall while any child process lives.
type Bridge struct {
	dir, folder string
	attached    chan struct{}
	watched     chan struct{} // closed when the page first asks for the feed
	pageCame    func()
	window      context.Context
	notifying   func() error
	onShow      atomic.Pointer[context.CancelFunc] // set while the window is hidden

	mu        sync.Mutex
	engine    *engine.Engine // opened on first use, so that the page can show why that fails
	handler   http.Handler
	stopWatch func()
	closed    bool
}

func newBridge(dir, folder string) *Bridge {
	b := &Bridge{
		dir: dir, folder: folder, attached: make(chan struct{}), watched: make(chan struct{}), stopWatch: func() {},
	}
	b.pageCame = sync.OnceFunc(func() { close(b.watched) })
	b.notifying = sync.OnceValue(b.startNotifying)
	return b
}

func (b *Bridge) attach(window context.Context) {
	b.window = window
	close(b.attached)
}

// open needs b.mu.
func (b *Bridge) open() error {
	if b.closed {
		return errors.New("Belay is closing.")
	}
	if b.engine != nil {
		return nil
	}
	options, err := engine.ForThisProcess(true)
	if err != nil {
		return err
	}
	b.engine, err = engine.Open(options)
	if err != nil {
		return err
	}
	b.handler = api.Handler(b.engine)
	b.engine.Keep()
	return nil
}

func (b *Bridge) atWork() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.engine == nil {
		return 0
	}
	return b.engine.AtWork()
}

// awaitRest is called only while there is work, and so an engine.
func (b *Bridge) awaitRest(ctx context.Context) {
	b.mu.Lock()
	e := b.engine
	b.mu.Unlock()
	e.AwaitRest(ctx)
}

// show brings the window back, to stay.
func (b *Bridge) show() {
	<-b.attached
	b.Shown()
	runtime.Show(b.window)
	runtime.WindowUnminimise(b.window)
	runtime.WindowShow(b.window)
}

// Shown tells the host that the window is in sight. On macOS the Dock shows it again by itself.
func (b *Bridge) Shown() {
	if shown := b.onShow.Swap(nil); shown != nil {
		(*shown)()
	}
}

func (b *Bridge) close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed || b.engine == nil {
		return nil
	}
	b.closed = true
	b.stopWatch()
	return b.engine.Close()
}

// Reply is an HTTP reply.
type Reply struct {
	Status int    `json:"status"`
	Body   string `json:"body"`
}

func failure(err error) Reply {
	body, _ := json.Marshal(fault.ReplyFor(err)) // two strings always encode
	return Reply{http.StatusInternalServerError, string(body)}
}

// Do serves one request of the API.
func (b *Bridge) Do(method, url, body string) (reply Reply) {
	// After a panic, Wails would leave the page's promise unsettled and log the
	// arguments, which may hold a key.
	defer func() {
		if cause := recover(); cause != nil {
			reply = failure(fmt.Errorf("Belay failed on %s %s: %v", method, url, cause))
		}
	}()
	b.mu.Lock()
	err := b.open()
	b.mu.Unlock()
	if err != nil {
		return failure(err)
	}
	request, err := http.NewRequestWithContext(context.Background(), method, url, strings.NewReader(body))
	if err != nil {
		return failure(err)
	}
	recorder := httptest.NewRecorder()
	b.handler.ServeHTTP(recorder, request)
	return Reply{recorder.Code, recorder.Body.String()}
}

// Watch starts the feed afresh, as "batch" events.
func (b *Bridge) Watch() error {
	<-b.attached
	b.pageCame()
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.open(); err != nil {
		return err
	}
	b.stopWatch()
	ctx, cancel := context.WithCancel(context.Background())
	emit := func(batch feed.Batch) error { //nolint:unparam // Watch takes one that can fail
		runtime.EventsEmit(b.window, "batch", batch)
		return nil
	}
	var watching sync.WaitGroup
	b.stopWatch = func() { cancel(); watching.Wait() }
	watching.Go(func() {
		// A feed that fails begins again, with the empty batch on which the page
		// reloads everything and so shows the cause.
		for ctx.Err() == nil {
			diag.Dropped("following changes", diag.Guard(func() error { return b.engine.Feed.Watch(ctx, emit) }))
			select {
			case <-ctx.Done():
			case <-time.After(time.Second):
			}
		}
	})
	return nil
}
