// Belay is a coding agent that works on a goal until checks that it runs itself
// pass. Built with no tags this is the belay command; built with Wails' tags it
// is belay-desktop, which can also open the window.
package main

import (
	"embed"
	"io/fs"
	"os"

	"belay/app"
	"belay/internal/host/process"
	"belay/internal/surface/cli"
)

//go:embed all:frontend/dist
var embedded embed.FS

func main() {
	process.AdoptLogin()
	assets, err := fs.Sub(embedded, "frontend/dist")
	if err != nil {
		panic(err)
	}
	os.Exit(cli.Main(os.Args[1:], cli.Host{Assets: assets, Window: app.Window}))
}
