package tool

import (
	"context"
	"net/url"

	"belay/internal/core/event"
	"belay/internal/core/permission"
	"belay/internal/extend/hook"
	"belay/internal/host/web"
)

var webFetchTool = define[webFetch](Descriptor{
	Name: "web_fetch", Label: "Fetch", Doing: "fetching", Kind: FetchKind, Effect: permission.Fetch,
	Description: "Read a web page as Markdown.",
	Hook:        hook.Dialect{Name: "WebFetch"}, maxOutput: maxRemoteBytes,
})

type webFetch struct {
	URL string `json:"url"`
}

func (w webFetch) subject() string { return w.URL }

func (w webFetch) prepare(b *Box, session Session) (Action, error) {
	address, err := web.Check(w.URL)
	if err != nil {
		return Action{}, err
	}
	// Run follows LookUp, and only if what that found was allowed.
	options := web.Options{Follow: func(next *url.URL) bool {
		return session.Policy().Decide(permission.Request{
			Tool: "web_fetch", Effect: permission.Fetch, Subject: next.String(),
		}).Decision == permission.Allow
	}}
	action := act(func(ctx context.Context) (event.Receipt, error) {
		page, err := web.Fetch(ctx, address, options)
		return event.Receipt{Outcome: event.OK, Output: page.Text, Images: page.Images}, err
	})
	action.Subject = address.String()
	action.private = func(ctx context.Context) bool {
		options.AllowPrivate = web.Private(ctx, address)
		port, isLocal := web.LoopbackPort(address)
		return options.AllowPrivate && (!isLocal || !b.jobs.serve(port))
	}
	return action, nil
}
