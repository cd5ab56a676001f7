package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"belay/internal/fault"
)

const (
	// maxFile is large because ~/.claude.json holds history too.
	maxFile = 64 << 20
	// maxLenient bounds a file with comments, whose parser needs far more memory.
	maxLenient = 1 << 20
	// maxBrackets bounds how deep the parsers that recurse can be led.
	maxBrackets = 10_000
	maxServers  = 100
)

// ReadFile returns the servers that a file defines and does not disable, sorted
// by name: the top-level mcpServers of JSON or, by the extension .toml, Codex's
// mcp_servers. A missing file has none. A mistake in one entry is its Problem.
func ReadFile(path string) ([]Definition, error) {
	data, err := readText(path)
	if err != nil || len(bytes.TrimSpace(data)) == 0 {
		return nil, err
	}
	parse := jsonEntries
	codex := strings.EqualFold(filepath.Ext(path), ".toml")
	if codex {
		parse = tomlEntries
	}
	entries, err := parse(path, data)
	if err != nil {
		return nil, err
	}
	if len(entries) > maxServers {
		return nil, fault.New(fault.Invalid, "%s defines %d MCP servers; the limit is %d. Remove some.", path, len(entries), maxServers)
	}
	var definitions []Definition
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if d, enabled := define(name, entries[name], codex); enabled {
			definitions = append(definitions, d)
		}
	}
	return definitions, nil
}

func readText(path string) ([]byte, error) {
	// The check comes before opening, which would wait for a pipe's writer.
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return nil, nil
	case err != nil:
		return nil, unreadable(path, err)
	case !info.Mode().IsRegular():
		return nil, fault.New(fault.Invalid, "%s is not a regular file. Replace it with one, or remove it.", path)
	case info.Size() > maxFile:
		return nil, fault.New(fault.Invalid, "%s is larger than the limit of %d MiB. Shorten it.", path, maxFile>>20)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	defer file.Close()
	data, err := io.ReadAll(transform.NewReader(io.LimitReader(file, info.Size()), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, unreadable(path, err)
	}
	return data, nil
}

func unreadable(path string, err error) error {
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = inPath.Err
	}
	return fault.New(fault.Storage, "Cannot read %s: %w.", path, err)
}

func shallow(data []byte) bool {
	return bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) <= maxBrackets
}

func jsonEntries(path string, data []byte) (map[string]json.RawMessage, error) {
	var file struct {
		Servers map[string]json.RawMessage `json:"mcpServers"`
	}
	lineAt := func(offset int64) int { return 1 + bytes.Count(data[:min(int(offset), len(data))], []byte("\n")) }
	err := json.Unmarshal(data, &file)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		if len(data) > maxLenient || !shallow(data) {
			return nil, fault.New(fault.Invalid, "%s, line %d: this is not valid JSON (%w).", path, lineAt(syntax.Offset-1), err)
		}
		// Comments become blanks, so offsets hold. The last one needs its newline.
		if data, err = hujson.Standardize(append(data, '\n')); err != nil {
			place, cause, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ": ")
			return nil, fault.New(fault.Invalid, "%s, %s: this is not valid JSON (%s).", path, place, clip(cause, maxNote))
		}
		err = json.Unmarshal(data, &file)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fault.New(fault.Invalid, `%s, line %d: the file must have the form {"mcpServers": {"name": {…}}}.`, path, lineAt(mismatch.Offset))
	}
	if err != nil {
		return nil, fault.New(fault.Invalid, "%s is not valid JSON (%w).", path, err)
	}
	return file.Servers, nil
}

func tomlEntries(path string, data []byte) (map[string]json.RawMessage, error) {
	if !shallow(data) {
		return nil, fault.New(fault.Invalid, "%s has more than %d tables and lists. Shorten it.", path, maxBrackets)
	}
	var file struct {
		Servers map[string]any `toml:"mcp_servers"`
	}
	if err := toml.Unmarshal(data, &file); err != nil {
		cause := clip(strings.TrimPrefix(err.Error(), "toml: "), maxNote)
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := located.Position()
			return nil, fault.New(fault.Invalid, "%s, line %d: this is not valid TOML (%s).", path, line, cause)
		}
		return nil, fault.New(fault.Invalid, "%s is not valid TOML (%s).", path, cause)
	}
	entries := map[string]json.RawMessage{}
	for name, table := range file.Servers {
		entries[name], _ = json.Marshal(table) // what fails here becomes the entry's Problem
	}
	return entries, nil
}
