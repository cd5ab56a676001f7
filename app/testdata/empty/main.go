// Empty is the least Wails program with a window of Belay's size and a field to type in.
package main

import (
	"log"
	"testing/fstest"

	"github.com/wailsapp/wails/v2"
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/assetserver"
)

func main() {
	page := fstest.MapFS{"index.html": {Data: []byte("<!doctype html><html><head></head><body><textarea></textarea></body></html>")}}
	if err := wails.Run(&options.App{Width: 1360, Height: 860, AssetServer: &assetserver.Options{Assets: page}}); err != nil {
		log.Fatal(err)
	}
}
