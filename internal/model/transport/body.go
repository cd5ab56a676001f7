package transport

import (
	"bytes"
	"encoding/base64"
	"encoding/json"

	"belay/internal/base/llm"
)

// Body is the start of a JSON request. It is only appended to, so a request in
// flight can share its bytes.
type Body struct {
	Bytes []byte
	Err   error // the first failure to encode

	given map[string]json.RawMessage
}

// Field appends a field of the request, unless the user has given one of that name.
func (b *Body) Field(name string, value any) {
	if b.given[name] == nil {
		b.Write(`,"`+name+`":`, value)
	}
}

// Literal appends JSON as it is.
func (b *Body) Literal(text string) { b.Bytes = append(b.Bytes, text...) }

// Write appends literal JSON and then an encoded value.
func (b *Body) Write(literal string, value any) {
	body := bytes.NewBuffer(append(b.Bytes, literal...))
	encoder := json.NewEncoder(body)
	encoder.SetEscapeHTML(false)
	if b.Err == nil {
		b.Err = encoder.Encode(value)
	}
	b.Bytes = bytes.TrimSuffix(body.Bytes(), []byte("\n"))
}

// Element appends a value to the list that is open.
func (b *Body) Element(value any) {
	if bytes.HasSuffix(b.Bytes, []byte("[")) {
		b.Write("", value)
	} else {
		b.Write(",", value)
	}
}

// Schema returns a tool's schema, for the wires that demand one.
func Schema(tool llm.ToolSpec) json.RawMessage {
	if len(tool.Schema) == 0 {
		return json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return tool.Schema
}

// DataURL returns an image as OpenAI's wires take it.
func DataURL(image llm.Image) string {
	return "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}
