package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"belay/internal/base/fault"
	"belay/internal/base/text"
	"belay/internal/base/userfile"
	"belay/internal/core/memory"
	"belay/internal/service/contexts"
	"belay/internal/service/engine"
)

func (p *program) exportMemory() *cobra.Command {
	var q contexts.MemoryQuery
	cmd := command("export", "Print memories as JSON, for import", cobra.NoArgs,
		func(ctx context.Context, e *engine.Engine, _ []string) error {
			list, err := e.Memories.List(ctx, q)
			if err != nil {
				return err
			}
			encoder := json.NewEncoder(&jsonWriter{w: os.Stdout})
			encoder.SetEscapeHTML(false)
			encoder.SetIndent("", "  ")
			return encoder.Encode(list)
		})
	cmd.Flags().StringVar(&q.Workspace, "workspace", "",
		"only your own and those of the project in `DIR` (default: all)")
	return cmd
}

func (p *program) importMemory() *cobra.Command {
	var in contexts.MemoryImport
	cmd := command("import [FILE]", "Add the memories of an export, from FILE or standard input", cobra.MaximumNArgs(1),
		func(ctx context.Context, e *engine.Engine, args []string) (err error) {
			file := os.Stdin
			if len(args) == 1 && args[0] != "-" {
				file, err = os.Open(args[0])
				if err != nil {
					return fault.New(fault.Invalid, "The export cannot be read: %w.", err)
				}
				defer file.Close()
			}
			in.Items, err = readExport(file)
			if err != nil {
				return fault.New(fault.Invalid, "%s is not a memory export: %w. Nothing was imported.", file.Name(),
					err)
			}
			done, err := e.Memories.Import(ctx, in)
			if err != nil {
				return err
			}
			return p.show(done, func() {
				p.out.printf("Imported %d; %d were there already.\n", len(done.Items), done.Skipped)
			})
		})
	cmd.Flags().StringVar(&in.Workspace, "workspace", "",
		"put every project entry in the project in `DIR` (default: each one's own)")
	cmd.Flags().BoolVar(&in.Redact, "redact", false, "remove what looks like a secret, instead of refusing it")
	return cmd
}

func readExport(file io.Reader) ([]memory.Item, error) {
	data, err := io.ReadAll(io.LimitReader(file, contexts.MaxImport+1))
	if err != nil {
		return nil, err
	}
	if len(data) > contexts.MaxImport {
		return nil, errors.New("it is larger than 64 MiB")
	}
	data, err = text.DecodeStrict(data)
	if err != nil {
		return nil, err
	}
	var export struct{ Items []memory.Item }
	if err := userfile.CheckJSON(data); err != nil {
		return nil, err
	}
	// Unmarshal sees what follows the first value, and the decoder unknown fields.
	if err := userfile.UnmarshalJSON(data, &export); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&export); err != nil {
		return nil, err
	}
	if export.Items == nil {
		return nil, errors.New(`it has no "items"`)
	}
	return export.Items, nil
}
