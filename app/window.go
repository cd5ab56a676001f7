//go:build production || dev || bindings

package app

import (
	"context"
	"errors"
	"io/fs"

	"github.com/wailsapp/wails/v2"
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/assetserver"
	"github.com/wailsapp/wails/v2/pkg/runtime"
)

func init() { Window = open }

func open(ctx context.Context, assets fs.FS, folder string) error {
	bridge := newBridge(folder)
	err := wails.Run(&options.App{
		Title: "Belay", Width: 1360, Height: 860, MinWidth: 900, MinHeight: 560,
		AssetServer: &assetserver.Options{Assets: assets},
		DragAndDrop: &options.DragAndDrop{EnableFileDrop: true},
		Bind:        []any{bridge},
		OnStartup: func(window context.Context) {
			bridge.attach(window)
			context.AfterFunc(ctx, func() { runtime.Quit(window) })
		},
		// On macOS, Run does not return when the user quits.
		OnShutdown: func(context.Context) { _ = bridge.close() },
	})
	return errors.Join(err, bridge.close())
}
