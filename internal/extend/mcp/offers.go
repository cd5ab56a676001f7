package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"belay/internal/base/secret"
)

const (
	maxDescription = 2000
	maxRemoteName  = 512
	maxNotes       = 20
	// These bound one server's list.
	maxPages    = 200
	maxTools    = 200
	maxListSize = 300_000
)

// offer is a tool under the server's own name for it.
type offer struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
	ReadOnly    bool            `json:"read_only"`
}

// offers are a server's usable tools, and why the others are not.
type offers struct {
	Tools []offer  `json:"tools"`
	Notes []string `json:"notes"`

	Instructions string   `json:"instructions"`
	Prompts      []Prompt `json:"prompts"`
	ResourceTool string   `json:"resource_tool"` // the one of Tools that Belay answers itself
}

func listOffers(ctx context.Context, session *sdk.ClientSession, d Definition) (offers, error) {
	var all offers
	greeting := session.InitializeResult()
	can := cmp.Or(greeting.Capabilities, &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}})
	if can.Tools != nil {
		var err error
		all, err = listTools(ctx, session, d)
		if err != nil {
			return all, err
		}
	}
	if can.Resources != nil && d.allows(resourceTool) {
		all.addResources(ctx, session)
	}
	if can.Prompts != nil {
		all.addPrompts(ctx, session, d.Name)
	}
	all.Instructions = secret.Clip(strings.TrimSpace(greeting.Instructions), maxDescription)
	return all, nil
}

func (d Definition) allows(tool string) bool {
	return (d.Only == nil || slices.Contains(d.Only, tool)) && !slices.Contains(d.Except, tool)
}

func listTools(ctx context.Context, session *sdk.ClientSession, d Definition) (offers, error) {
	var all offers
	size, cursor := 0, ""
	for range maxPages {
		page, err := session.ListTools(ctx, &sdk.ListToolsParams{Cursor: cursor})
		if err != nil {
			return offers{}, err
		}
		for _, tool := range page.Tools {
			if len(all.Tools) == maxTools || size > maxListSize {
				return all.cutShort(), nil
			}
			if d.allows(tool.Name) {
				size += all.add(tool)
			}
		}
		cursor = page.NextCursor
		if cursor == "" {
			return all, nil
		}
	}
	return all.cutShort(), nil
}

// add returns the bytes that the tool adds to a prompt.
func (all *offers) add(tool *sdk.Tool) int {
	if slices.ContainsFunc(all.Tools, func(o offer) bool { return o.Name == tool.Name }) {
		return 0
	}
	if tool.Name == "" || len(tool.Name) > maxRemoteName {
		all.note("A tool is left out: its name is empty or far too long.")
		return 0
	}
	schema, err := portable(tool.InputSchema)
	if err != nil {
		all.note(fmt.Sprintf("The tool %q is left out: %v.", secret.Clip(tool.Name, maxNote), err))
		return 0
	}
	description := secret.Clip(cmp.Or(tool.Description, tool.Title, tool.Name), maxDescription)
	all.Tools = append(all.Tools, offer{
		tool.Name, description, schema, tool.Annotations != nil && tool.Annotations.ReadOnlyHint,
	})
	return len(description) + len(schema)
}

func (all *offers) note(text string) {
	if len(all.Notes) < maxNotes && !slices.Contains(all.Notes, text) {
		all.Notes = append(all.Notes, text)
	}
}

func (all *offers) cutShort() offers {
	all.Notes = append(all.Notes,
		fmt.Sprintf("Its list of tools is too long, so only the first %d are used.", len(all.Tools)))
	return *all
}
