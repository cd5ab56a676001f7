//go:build bindings

package app

import (
	"context"
	"log"
	"os"
)

// `wails build` runs this program to learn what the page can call, and waits
// for it to end. Left to main, it would serve a browser if there is no display.
func init() {
	if err := (&window{bridge: newBridge("", "")}).run(context.Background(), nil); err != nil {
		log.Fatal(err)
	}
	os.Exit(0)
}
