package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"belay/internal/core/event"
)

// arguments is what each tool's argument struct implements.
type arguments interface {
	subject() string
	// prepare checks what the schema cannot, and touches nothing.
	prepare(*Box, Session) (Action, error)
}

// A pathNamer is the arguments of a tool that names files or folders, whose own
// instructions the model is then sent.
type pathNamer interface{ paths() []string }

// schemaOf derives a schema from an argument struct, in which a field is required
// unless it is omitempty. It panics if the struct can have none.
func schemaOf[T arguments](enum map[reflect.Type]*jsonschema.Schema) *jsonschema.Schema {
	schema, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: enum})
	if err != nil {
		panic(err)
	}
	// Some servers refuse an object without properties, or a list of types.
	if schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{}
	}
	simplify(schema)
	return schema
}

// simplify also leaves out the ban on other properties, which would be a twentieth of
// the first request. decodeArguments holds a call to that.
func simplify(schema *jsonschema.Schema) {
	schema.AdditionalProperties = nil
	if len(schema.Types) == 2 {
		schema.Type, schema.Types = schema.Types[1], nil
	}
	for _, property := range schema.Properties {
		simplify(property)
	}
	if schema.Items != nil {
		simplify(schema.Items)
	}
}

// enumOf limits every argument of type T to the values.
func enumOf[T ~string](values ...T) map[reflect.Type]*jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, value := range values {
		schema.Enum = append(schema.Enum, string(value))
	}
	return map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[T](): schema}
}

// decodeArguments fills args from text. Each error says what to send instead,
// which a schema validator's do not.
func decodeArguments(text string, schema *jsonschema.Schema, args any) error {
	text = cmp.Or(strings.TrimSpace(text), "{}")
	var fields map[string]json.RawMessage
	switch err := json.NewDecoder(strings.NewReader(text)).Decode(&fields); {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New(
			"its arguments were cut off. Send the call again; if it was long, split it into smaller writes or edits")
	case err != nil && json.Valid([]byte(text)):
		return errors.New("its arguments must be a JSON object")
	case err != nil:
		return fmt.Errorf("its arguments are not valid JSON: %w", err)
	}
	maps.DeleteFunc(fields, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if schema.Properties[name] == nil {
			return fmt.Errorf("it has no argument %q. It takes %s", name,
				cmp.Or(strings.Join(schema.PropertyOrder, ", "), "none"))
		}
	}
	for _, name := range schema.Required {
		if fields[name] == nil {
			return fmt.Errorf("the argument %q is missing", name)
		}
	}
	err := json.Unmarshal([]byte(text), args)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		name := mismatch.Field[strings.LastIndexByte(mismatch.Field, '.')+1:] // the rest may be Go's names
		return fmt.Errorf("%q has a JSON %s where %s belongs", name, mismatch.Value, kindName(mismatch.Type.Kind()))
	}
	if err != nil {
		return fmt.Errorf("its arguments are not valid JSON: %w", err)
	}
	return nil
}

func kindName(kind reflect.Kind) string {
	return map[reflect.Kind]string{
		reflect.String: "a string", reflect.Bool: "true or false", reflect.Int: "a whole number",
		reflect.Float64: "a number", reflect.Slice: "an array", reflect.Struct: "an object",
	}[kind]
}

// notBlank refuses an argument that holds nothing.
func notBlank(name, value string) error {
	if strings.TrimSpace(value) == "" {
		return fmt.Errorf("the argument %q must not be empty", name)
	}
	return nil
}

// answer makes an action whose whole result is a text.
func answer(run func(context.Context) (string, error)) Action {
	return act(func(ctx context.Context) (event.Receipt, error) {
		text, err := run(ctx)
		return textReceipt(ctx, text, err)
	})
}

func textReceipt(ctx context.Context, text string, err error) (event.Receipt, error) {
	switch {
	case err == nil:
		return event.Receipt{Outcome: event.OK, Output: text}, nil
	case ctx.Err() != nil && errors.Is(err, ctx.Err()):
		return event.Receipt{Outcome: event.Interrupted, Output: "[Interrupted.]"}, nil
	default:
		return event.Receipt{}, err
	}
}

func act(run func(context.Context) (event.Receipt, error)) Action { return Action{Run: run} }
