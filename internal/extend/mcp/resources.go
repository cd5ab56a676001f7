package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"belay/internal/base/secret"
)

// resourceTool is Belay's own tool for a server's resources. It is named like the
// server's tools, so that the same rules and hooks cover it.
const (
	resourceTool   = "read_resource"
	resourceSchema = `{"type":"object","properties":{"uri":{"type":"string"}}}`
	maxResources   = 500
)

// addResources offers the tool only if there is something to read. Many servers
// announce resources and have none.
func (all *offers) addResources(ctx context.Context, session *sdk.ClientSession) {
	if len(listResources(ctx, session, 1)) == 0 {
		return
	}
	name := resourceTool
	for slices.ContainsFunc(all.Tools, func(o offer) bool { return o.Name == name }) {
		name += "_"
	}
	all.Tools = append(all.Tools, offer{
		Name: name, Description: "Read one of this server's resources. With no uri, list them.",
		Schema: json.RawMessage(resourceSchema), ReadOnly: true,
	})
	all.ResourceTool = name
}

// listResources returns a line on each. A server may refuse either list.
func listResources(ctx context.Context, session *sdk.ClientSession, limit int) (lines []string) {
	add := func(uri, name, description string) {
		lines = append(lines, strings.TrimSpace(uri+"  "+name+"  "+secret.Clip(description, maxNote)))
	}
	for r, err := range session.Resources(ctx, nil) {
		if err != nil || len(lines) == limit {
			break
		}
		add(r.URI, r.Name, r.Description)
	}
	for t, err := range session.ResourceTemplates(ctx, nil) {
		if err != nil || len(lines) == limit {
			break
		}
		add(t.URITemplate, t.Name, t.Description)
	}
	return lines
}

func readResource(
	ctx context.Context, session *sdk.ClientSession, arguments json.RawMessage,
) (*sdk.CallToolResult, error) {
	var wanted struct{ URI string }
	_ = json.Unmarshal(arguments, &wanted) // a uri that is no string gets the list
	if wanted.URI == "" {
		lines := listResources(ctx, session, maxResources)
		if len(lines) == maxResources {
			lines = append(lines, fmt.Sprintf("[Only the first %d are listed.]", maxResources))
		}
		return &sdk.CallToolResult{Content: plain(strings.Join(lines, "\n"))}, ctx.Err()
	}
	read, err := session.ReadResource(ctx, &sdk.ReadResourceParams{URI: wanted.URI})
	if err != nil {
		return nil, err
	}
	var result sdk.CallToolResult
	for _, contents := range read.Contents {
		result.Content = append(result.Content, &sdk.EmbeddedResource{Resource: contents})
	}
	return &result, nil
}

func plain(text string) []sdk.Content { return []sdk.Content{&sdk.TextContent{Text: text}} }
