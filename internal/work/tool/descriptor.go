package tool

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"belay/internal/base/llm"
	"belay/internal/core/permission"
	"belay/internal/extend/hook"
)

// builtIn lists the tools in the order that the model sees them. The order is part
// of every request's prefix, so a new tool goes last.
var builtIn = []Descriptor{
	readFileTool, writeFileTool, editFileTool, searchTool, listFilesTool, shellTool, jobTool, waitTool, todoTool,
	askUserTool, createGoalTool, getGoalTool, updateGoalTool, webFetchTool, skillTool, delegateTool, sessionTool,
}

// Descriptor is all that the rest of Belay knows of a tool.
type Descriptor struct {
	Name        string
	Description string            // for the model
	Effect      permission.Effect // of a call, unless its prepare sets another
	Label       string            // heads a call in an editor, as in "Read"; default: the name
	Doing       string            // the status during a call, as in "reading"; default: none
	Kind        Kind
	Hook        hook.Dialect // how hooks written for Claude Code know it, if they do

	NotForSubagents  bool // they see it in the list, but cannot call it
	ForOutsideAgents bool // it is offered to them through MCP

	maxOutput int // the bytes of a result that are sent however much room there is; 0 for all

	enum   map[reflect.Type]*jsonschema.Schema
	schema func() *jsonschema.Schema
	decode func(text string) (arguments, error)
}

// Kind picks a call's icon in an editor. The values are the Agent Client Protocol's.
type Kind string

// The kinds. A tool may have none.
const (
	ReadKind    Kind = "read"
	EditKind    Kind = "edit"
	SearchKind  Kind = "search"
	ExecuteKind Kind = "execute"
	FetchKind   Kind = "fetch"
)

// define joins a descriptor to its argument struct. The schema is derived on first
// use, so that commands which call no model do not pay for it.
func define[T arguments](d Descriptor) Descriptor {
	d.schema = sync.OnceValue(func() *jsonschema.Schema { return schemaOf[T](d.enum) })
	d.decode = func(text string) (arguments, error) {
		var args T
		if err := decodeArguments(text, d.schema(), &args); err != nil {
			return nil, fmt.Errorf("%s was not run: %w", d.Name, err)
		}
		return args, nil
	}
	return d
}

// Describe returns a built-in tool's descriptor, or the zero one for any other name.
func Describe(name string) Descriptor {
	for _, d := range builtIn {
		if d.Name == name {
			return d
		}
	}
	return Descriptor{}
}

// FromHookName returns Belay's name for a tool that Claude Code knows by another,
// and whether the tool can change files.
func FromHookName(name string) (own string, changesFiles bool) {
	own = cmp.Or(map[string]string{"MultiEdit": "edit_file", "LS": "list_files"}[name], name)
	if i := slices.IndexFunc(builtIn, func(d Descriptor) bool { return d.Hook.Name == name }); i >= 0 && name != "" {
		own = builtIn[i].Name
	}
	effect := Describe(own).Effect
	return own, effect == permission.Write || effect == permission.Execute || strings.HasPrefix(own, "mcp__")
}

// Specs describes the tools to a model, with the same bytes every time.
func Specs() []llm.ToolSpec { return slices.Clone(specs()) }

var specs = sync.OnceValue(func() (all []llm.ToolSpec) {
	for _, d := range builtIn {
		schema, err := json.Marshal(d.schema())
		if err != nil {
			panic(err)
		}
		all = append(all, llm.ToolSpec{Name: d.Name, Description: d.Description, Schema: schema})
	}
	return all
})

// Subject returns what a call is about, such as its path or its command, or
// "" if the call cannot be understood.
func Subject(call llm.Call) string {
	args, err := parse(call)
	if err != nil {
		return ""
	}
	return args.subject()
}

func parse(call llm.Call) (arguments, error) {
	var names []string
	for _, d := range builtIn {
		if d.Name == call.Name {
			return d.decode(call.Arguments)
		}
		names = append(names, d.Name)
	}
	return nil, fmt.Errorf("there is no tool named %q. The tools are %s", call.Name, strings.Join(names, ", "))
}
