//go:build production || dev || bindings

package app

import (
	"context"
	_ "embed"
	"errors"
	"io/fs"
	"net/http"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wailsapp/wails/v2"
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/assetserver"
	"github.com/wailsapp/wails/v2/pkg/options/linux"
	"github.com/wailsapp/wails/v2/pkg/options/mac"
	"github.com/wailsapp/wails/v2/pkg/options/windows"
	"github.com/wailsapp/wails/v2/pkg/runtime"

	"belay/internal/base/diag"
	"belay/internal/base/fault"
	"belay/internal/host/config"
	"belay/internal/host/instance"
	"belay/internal/host/sandbox"
	"belay/internal/surface/api"
)

//go:embed icon.png
var icon []byte

func init() { Window = launch }

// launch opens the window, unless one is open for the same data.
func launch(ctx context.Context, assets fs.FS, folder string) error {
	home, err := config.FindHome()
	if err != nil {
		return err
	}
	dir := filepath.Join(home.Data, "window")
	first, err := instance.Claim(ctx, filepath.Join(dir, "launches"), folder)
	switch {
	case first != nil:
		defer first.Close()
	case err == nil, fault.CodeOf(err) == fault.Conflict:
		return err
	} // the data folder cannot be written, which the page will say
	return (&window{dir: dir, first: first, bridge: newBridge(dir, folder)}).run(ctx, assets)
}

// window is the native window's life, from its start to its closing.
type window struct {
	dir    string // of the window's own files
	first  *instance.First
	bridge *Bridge
	place  place

	asking, closing atomic.Bool
}

func (w *window) run(ctx context.Context, assets fs.FS) error {
	open, closed := context.WithCancel(ctx)
	defer closed()
	go sandbox.Describe() // the first screen waits for this, which starts a process the first time
	w.place = readPlace(w.dir)
	var placed sync.Once // the page is ready again after each reload
	err := wails.Run(&options.App{
		Title: "Belay", Width: w.place.Width, Height: w.place.Height, MinWidth: minWidth, MinHeight: minHeight,
		AssetServer:              &assetserver.Options{Assets: assets, Middleware: withContentPolicy},
		DragAndDrop:              &options.DragAndDrop{EnableFileDrop: true},
		EnableDefaultContextMenu: true,
		Bind:                     []any{w.bridge},
		Menu:                     menuBar(w.bridge),

		// With the GPU, WebKitGTK draws nothing on some NVIDIA cards.
		Linux: &linux.Options{Icon: icon, ProgramName: "belay", WebviewGpuPolicy: linux.WebviewGpuPolicyNever},
		Mac: &mac.Options{
			About: &mac.AboutInfo{Title: "Belay", Message: "A coding agent that you can leave alone.", Icon: icon},
		},
		Windows: &windows.Options{WebviewUserDataPath: filepath.Join(w.dir, "webview")},

		OnStartup: func(window context.Context) {
			w.bridge.attach(window)
			context.AfterFunc(ctx, func() { runtime.Quit(window) })
			go w.awaitPage(open, window)
			go followTheme(open)
		},
		OnDomReady: func(window context.Context) { placed.Do(func() { w.place.restore(window) }) },
		OnBeforeClose: func(window context.Context) (prevent bool) {
			// A signal is not asked. It comes twice, since Wails listens for some too.
			if (ctx.Err() == nil && !w.mayClose(open, window)) || w.closing.Swap(true) {
				return true
			}
			w.place.save(window, w.dir)
			closed()
			return false
		},
		// On macOS, Run does not return when the user quits.
		OnShutdown: func(context.Context) { _ = w.bridge.close() },
	})
	return errors.Join(err, w.bridge.close())
}

func withContentPolicy(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", api.ContentPolicy)
		next.ServeHTTP(w, r)
	})
}

// awaitPage says so if the page never comes, and then passes it later launches.
func (w *window) awaitPage(open, window context.Context) {
	select {
	case <-w.bridge.watched:
	case <-open.Done():
	case <-time.After(time.Minute):
		_, _ = runtime.MessageDialog(window, runtime.MessageDialogOptions{
			Type: runtime.ErrorDialog, Title: "Belay", Message: blankAdvice,
		})
	}
	if w.first != nil {
		w.first.Serve(open, func(folder string) {
			w.bridge.show()
			if folder != "" {
				runtime.EventsEmit(window, "folder", folder)
			}
		})
	}
}

const blankAdvice = "Belay's page has not loaded. On Linux, try setting WEBKIT_DISABLE_DMABUF_RENDERER=1. " +
	"On Windows, repair the WebView2 runtime.\n\n" +
	"`belay serve` shows the same interface in a browser."

// mayClose asks first if that would stop work, and offers to go on with the window hidden.
// That keeps the running commands, the jobs and the grants, which no other process could take over.
// The dialog is the system's, so that it comes even if the page hangs. GTK takes its message as a format.
func (w *window) mayClose(open, window context.Context) bool {
	if w.bridge.atWork() == 0 {
		return true
	}
	if !w.asking.CompareAndSwap(false, true) {
		return false
	}
	defer w.asking.Store(false)
	answer, err := runtime.MessageDialog(window, runtime.MessageDialogOptions{
		Type: runtime.QuestionDialog, Title: "Keep working?",
		Message: "Belay is still working. Keep working in the background?\n\n" +
			"Yes: the window closes, and Belay quits when the work ends. Open Belay again to look.\n" +
			"No: Belay quits now, and pauses its goals.",
		Buttons: []string{"Yes", "No", "Cancel"}, DefaultButton: "Yes", CancelButton: "Cancel", // only macOS has Cancel
	})
	if answer == "Yes" {
		w.hideUntilRest(open, window)
	}
	return err != nil || answer == "No"
}

// hideUntilRest quits when the work has ended, unless the window has been shown again by then.
func (w *window) hideUntilRest(open, window context.Context) {
	hidden, shown := context.WithCancel(open)
	w.bridge.onShow.Store(&shown)
	runtime.Hide(window)
	go func() {
		defer diag.Recover(open)
		w.bridge.awaitRest(hidden)
		if hidden.Err() == nil {
			time.Sleep(lastWords)
		}
		if hidden.Err() == nil {
			runtime.Quit(window)
		}
	}()
}

// lastWords is time for the page to send its notification that the work has ended.
const lastWords = 3 * time.Second
