// Package api owns the HTTP form of the engine's operations. It translates and
// decides nothing. The OpenAPI document is derived from the same types.
package api

import (
	"context"
	"encoding/json"
	"net/http"
	"path"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"belay/internal/base/diag"
	"belay/internal/core/session"
	"belay/internal/service/engine"
)

// Prefix begins every route.
const Prefix = "/api/v1"

// Handler serves the API with no check on who is asking; Server adds one.
func Handler(e *engine.Engine) http.Handler {
	mux := http.NewServeMux()
	build(mux, e)
	return strictBodies(mux)
}

// OpenAPI returns the description of the API.
func OpenAPI() ([]byte, error) {
	doc := build(http.NewServeMux(), &engine.Engine{}).OpenAPI()
	markNullable(doc.Components.Schemas)
	return json.MarshalIndent(doc, "", "  ")
}

func build(mux *http.ServeMux, e *engine.Engine) huma.API {
	config := huma.DefaultConfig("Belay", "1")
	config.OpenAPIPath, config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", "", nil
	config.Components.Schemas = huma.NewMapRegistry(schemaPrefix, schemaName)
	config.RejectUnknownQueryParameters = true
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}
	api := humago.New(mux, config)
	routes(api, e)
	mux.HandleFunc("/", noRoute)
	return api
}

const schemaPrefix = "#/components/schemas/"

// qualifiers are for packages whose types' names mean little without theirs.
var qualifiers = map[string]string{
	"diff": "Diff", "instructions": "Instruction", "memory": "Memory", "snapshot": "Snapshot",
	"checkpoint": "Checkpoint", "question": "Question", "role": "Subagent", "schedule": "Schedule", "review": "Review",
	"backlog": "Backlog",
}

func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	qualifier := qualifiers[path.Base(t.PkgPath())]
	return qualifier + strings.TrimPrefix(huma.DefaultSchemaNamer(t, hint), qualifier)
}

// markNullable says in the schemas that a pointer which is never left out can
// be null. Huma does not for objects, and omits null from enumerations.
func markNullable(registry huma.Registry) {
	for name, schema := range registry.Map() {
		for _, field := range reflect.VisibleFields(registry.TypeFromRef(schemaPrefix + name)) {
			key := field.Tag.Get("json")
			if property := schema.Properties[key]; property != nil && field.Type.Kind() == reflect.Pointer {
				property.Nullable = false
				schema.Properties[key] = &huma.Schema{AnyOf: []*huma.Schema{property, {Type: "null"}}}
			}
		}
	}
}

type reply[T any] struct{ Body T }

// handle registers one operation. The route is a method and a path.
func handle[In, Out any](api huma.API, route, name, summary string, call func(context.Context, *In) (Out, error)) {
	method, suffix, _ := strings.Cut(route, " ")
	operation := huma.Operation{
		OperationID: name, Method: method, Path: Prefix + suffix, Summary: summary,
		MaxBodyBytes: bodyLimit(Prefix+suffix) + 1,
	}
	huma.Register(api, operation, func(ctx context.Context, in *In) (*reply[Out], error) {
		var out Out
		err := diag.Guard(func() (err error) {
			out, err = call(ctx, in)
			return err
		})
		if err != nil {
			return nil, problemFor(err)
		}
		return &reply[Out]{out}, nil
	})
}

// The shapes of the engine's operations, as shapes of requests.

type (
	// SessionPath is the part of a route that names a session.
	SessionPath struct {
		ID session.ID `path:"id"`
	}
	body[T any]        struct{ Body T }
	sessionBody[T any] struct {
		SessionPath
		Body T
	}
)

// plain passes nothing.
func plain[Out any](f func(context.Context) (Out, error)) func(context.Context, *struct{}) (Out, error) {
	return func(ctx context.Context, _ *struct{}) (Out, error) { return f(ctx) }
}

// withQuery passes the query's parameters.
func withQuery[In, Out any](f func(context.Context, In) (Out, error)) func(context.Context, *In) (Out, error) {
	return func(ctx context.Context, in *In) (Out, error) { return f(ctx, *in) }
}

// withBody passes the body, and so is not for GET.
func withBody[In, Out any](f func(context.Context, In) (Out, error)) func(context.Context, *body[In]) (Out, error) {
	return func(ctx context.Context, in *body[In]) (Out, error) { return f(ctx, in.Body) }
}

// onSession passes the session's id.
func onSession[Out any](
	f func(context.Context, session.ID) (Out, error),
) func(context.Context, *SessionPath) (Out, error) {
	return func(ctx context.Context, in *SessionPath) (Out, error) { return f(ctx, in.ID) }
}

// onSessionWith passes the session's id and the body, and so is not for GET.
func onSessionWith[In, Out any](
	f func(context.Context, session.ID, In) (Out, error),
) func(context.Context, *sessionBody[In]) (Out, error) {
	return func(ctx context.Context, in *sessionBody[In]) (Out, error) { return f(ctx, in.ID, in.Body) }
}

// onNewSession passes no id and the body.
func onNewSession[In, Out any](
	f func(context.Context, session.ID, In) (Out, error),
) func(context.Context, *body[In]) (Out, error) {
	return func(ctx context.Context, in *body[In]) (Out, error) { return f(ctx, "", in.Body) }
}
