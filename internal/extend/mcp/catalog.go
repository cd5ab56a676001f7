package mcp

import (
	"cmp"
	"slices"

	"belay/internal/base/llm"
)

// Tool is a server's tool, fit to be shown to any provider.
type Tool struct {
	llm.ToolSpec
	Server   string
	ReadOnly bool // by the server's own word
	// Instructions are the server's, on the first of its tools only.
	Instructions string `json:",omitempty"`
}

// listed is a tool under the name that models know it by.
type listed struct {
	Tool
	remote string
}

// catalog names the tools of all servers, and sorts them. Where two would share
// a name neither gets it, so that no rule for one applies to the other.
func catalog(servers map[string]*server) []listed {
	claims := map[string]int{}
	for name, s := range servers {
		for _, o := range s.offers.Tools {
			claims[plainName(name, o.Name)]++
		}
	}
	all := []listed{}
	for server, s := range servers {
		for _, o := range s.offers.Tools {
			name := plainName(server, o.Name)
			if len(name) > maxName || claims[name] > 1 {
				name = markedName(server, o.Name)
			}
			spec := llm.ToolSpec{Name: name, Description: o.Description, Schema: o.Schema}
			all = append(all, listed{Tool{ToolSpec: spec, Server: server, ReadOnly: o.ReadOnly}, o.Name})
		}
	}
	slices.SortFunc(all, func(a, b listed) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Server, b.Server), cmp.Compare(a.remote, b.remote))
	})
	all = slices.CompactFunc(all, func(a, b listed) bool { return a.Name == b.Name })
	for name, s := range servers {
		if i := slices.IndexFunc(all, func(t listed) bool { return t.Server == name }); i >= 0 {
			all[i].Instructions = s.offers.Instructions
		}
	}
	return all
}
