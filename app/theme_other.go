//go:build (production || dev || bindings) && !linux

package app

import "context"

// followTheme has nothing to do where the web view follows the system by itself.
func followTheme(context.Context) {}
