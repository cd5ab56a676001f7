package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"belay/internal/base/llm"
	"belay/internal/base/secret"
	"belay/internal/host/picture"
)

const maxImages = 4

// Result is a tool's answer. Its text is whole, and may be too long for a conversation.
type Result struct {
	Text   string // never empty
	Images []llm.Image
	Failed bool // the server says so
}

// reading gathers the parts of an answer.
type reading struct {
	lines   []string
	images  []llm.Image
	tried   int // images, since even a bad one costs its decoding
	hasText bool
}

func readResult(answer *sdk.CallToolResult) Result {
	var r reading
	for _, content := range answer.Content {
		r.lines = append(r.lines, r.read(content))
	}
	// A server that sends both is meant to say the same in each.
	if answer.StructuredContent != nil && !r.hasText {
		data, _ := json.Marshal(answer.StructuredContent) // it came as JSON
		r.lines = append(r.lines, string(data))
	}
	text := valid(strings.Join(r.lines, "\n"))
	if strings.TrimSpace(text) == "" {
		text = "[The tool returned nothing.]"
	}
	return Result{Text: text, Images: r.images, Failed: answer.IsError}
}

func (r *reading) read(content sdk.Content) string {
	switch c := content.(type) {
	case *sdk.TextContent:
		r.hasText = r.hasText || c.Text != ""
		return c.Text
	case *sdk.ImageContent:
		return r.image(c.MIMEType, c.Data)
	case *sdk.AudioContent:
		return fmt.Sprintf("[Audio is left out: %s.]", measure(c.MIMEType, c.Data))
	case *sdk.ResourceLink:
		return strings.TrimSpace(fmt.Sprintf("[Link: %s <%s>] %s", cmp.Or(c.Title, c.Name), c.URI, c.Description))
	case *sdk.EmbeddedResource:
		if c.Resource != nil {
			return fmt.Sprintf("[Resource <%s>]\n%s", secret.Clip(c.Resource.URI, maxNote), r.resource(c.Resource))
		}
	}
	return "[Content of an unknown kind is left out.]"
}

func (r *reading) resource(c *sdk.ResourceContents) string {
	switch {
	case len(c.Blob) == 0:
		return c.Text
	case picture.Is(c.Blob):
		return r.image(c.MIMEType, c.Blob)
	case strings.HasPrefix(c.MIMEType, "text/"), c.MIMEType == "application/json":
		return string(c.Blob)
	}
	return fmt.Sprintf("[Binary content is left out: %s.]", measure(c.MIMEType, c.Blob))
}

func (r *reading) image(mediaType string, data []byte) string {
	r.tried++
	if r.tried > maxImages {
		return fmt.Sprintf("[An image is left out: one result may have %d.]", maxImages)
	}
	image, err := picture.Prepare(data)
	if err != nil {
		return fmt.Sprintf("[An image is left out: %s. %v]", measure(mediaType, data), err)
	}
	r.images = append(r.images, image)
	return fmt.Sprintf("[Image %d is attached.]", len(r.images))
}

func measure(mediaType string, data []byte) string {
	return fmt.Sprintf("%s, %d bytes", secret.Clip(cmp.Or(mediaType, "no type"), maxNote), len(data))
}
