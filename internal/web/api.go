// Package web fetches a page for a model.
package web

import (
	"context"
	"errors"
	"net/url"

	"belay/internal/llm"
)

type Options struct {
	AllowPrivate bool
	Follow       func(*url.URL) bool
}
type Page struct {
	Text   string
	Images []llm.Image
}

func Check(rawURL string) (*url.URL, error)                  { return url.Parse(rawURL) }
func Private(context.Context, *url.URL) bool                 { return true }
func Fetch(context.Context, *url.URL, Options) (Page, error) { return Page{}, errors.ErrUnsupported }
