package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"belay/internal/service/extensions"
	"belay/internal/service/settings"
)

type namePath struct {
	Name string `path:"name"`
}

type accountsRequest struct {
	Name string `path:"name"`
	Body settings.AccountOrder
}

func onName[Out any](call func(context.Context, string) (Out, error)) func(context.Context, *namePath) (Out, error) {
	return func(ctx context.Context, in *namePath) (Out, error) { return call(ctx, in.Name) }
}

func settingsRoutes(api huma.API, o settings.Settings) {
	handle(api, "GET /settings", "getSettings", "Show the settings", plain(o.Get))
	handle(api, "PATCH /settings", "setDefaults", "Set the default permission mode or model", withBody(o.SetDefaults))
	handle(api, "POST /permissions/rules", "setRule", "Add, move or remove a permission rule", withBody(o.SetRule))
	handle(api, "POST /permissions/sandbox", "setSandbox", "Change the sandbox's settings", withBody(o.SetSandbox))

	handle(api, "POST /providers", "addProvider", "Save a provider or an account", withBody(o.AddProvider))
	handle(api, "POST /providers/models", "listModels", "Test a provider and list its models", withBody(o.Models))
	handle(api, "DELETE /providers/{name}", "removeProvider", "Remove a provider and its keys",
		onName(o.RemoveProvider))
	handle(api, "POST /providers/{name}/accounts", "setAccounts", "Order or remove a provider's accounts",
		func(ctx context.Context, in *accountsRequest) (settings.Setup, error) {
			return o.SetAccounts(ctx, in.Name, in.Body)
		})

	handle(api, "POST /models", "setModel", "Replace what is set for a model", withBody(o.SetModel))
	handle(api, "GET /agents", "listAgents", "List the outside agents that are installed", plain(o.Agents))
	handle(api, "GET /models/health", "getHealth", "Show how each member stands", withQuery(o.Health))
	handle(api, "POST /models/refresh", "refreshCatalogue", "Download today's windows and prices",
		withBody(o.RefreshCatalogue))
	handle(api, "POST /models/retry", "retryModels", "End every cooldown", plain(o.Retry))
	handle(api, "POST /pools", "setPool", "Add or replace a pool", withBody(o.SetPool))
	handle(api, "DELETE /pools/{name}", "removePool", "Remove a pool", onName(o.RemovePool))
	handle(api, "POST /router", "setRouter", "Turn the router on or, with no models, off", withBody(o.SetRouter))
}

func extensionRoutes(api huma.API, o extensions.Extensions) {
	handle(api, "GET /extensions", "listExtensions", "List hooks, skills, MCP servers and a project's settings",
		withQuery(o.List))
	handle(api, "POST /extensions/trust", "setTrust", "Approve exact definitions, or take that back", withBody(o.Trust))
	handle(api, "POST /extensions/servers", "startServers", "Start the MCP servers and see how that goes",
		withBody(o.StartServers))
	handle(api, "POST /extensions/sign-in", "beginSignIn", "Begin to sign in to an MCP server", withBody(o.BeginSignIn))
	handle(api, "POST /extensions/sign-in/wait", "awaitSignIn", "Wait for a sign-in to end", withBody(o.AwaitSignIn))
	handle(api, "POST /extensions/sign-out", "signOut", "Forget an MCP server's tokens", withBody(o.SignOut))
	handle(api, "POST /extensions/personal", "choosePersonal", "Use or decline your instructions for other agents",
		withBody(o.ChoosePersonal))
}
