// Package app owns the native window. It hosts the engine in its own process,
// and is the only package that imports Wails.
package app

import (
	"context"
	"io/fs"
)

// Window shows the interface, with the new-goal form on folder if that is not
// "", until it is closed or ctx ends. It is nil in a build without Wails' tags,
// which thereby links neither Wails nor WebKit.
var Window func(ctx context.Context, assets fs.FS, folder string) error
