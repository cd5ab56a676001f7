package cli

import (
	"context"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"belay/internal/config"
	"belay/internal/engine"
	"belay/internal/secret"
)

const maxKeyInput = 64 << 10

func (p *program) providerCommand() *cobra.Command {
	return group("provider", "Set up the servers that models run on",
		p.addProviderCommand(),
		command("list", "Show the providers and the default model", cobra.NoArgs, func(ctx context.Context, e *engine.Engine, _ []string) error {
			return p.showSetup(e.Settings.Get(ctx))
		}),
		command("models [NAME]", "Test a provider and list its models", cobra.MaximumNArgs(1), p.listModels),
	)
}

func (p *program) addProviderCommand() *cobra.Command {
	var in engine.NewProvider
	var keyFromInput bool
	cmd := command("add NAME", "Save a provider, its key and the default model", one("NAME"),
		func(ctx context.Context, e *engine.Engine, args []string) (err error) {
			in.Name = args[0]
			if in.Key, err = p.readKey(keyFromInput); err != nil {
				return err
			}
			return p.showSetup(e.Settings.AddProvider(ctx, in))
		})
	names := make([]string, len(config.Presets))
	for i, preset := range config.Presets {
		names[i] = preset.Name
	}
	cmd.Long = "Save a provider. At a terminal, Belay asks for the key.\nThese names need no --url: " + strings.Join(names, ", ") + "."
	cmd.Example = `  belay provider add ollama --model qwen3:8b
  belay provider add work --url https://llm.example.com/v1 --model coder --key-stdin < key.txt`
	cmd.Flags().StringVar(&in.BaseURL, "url", "", "the `URL` of an OpenAI-compatible API, usually ending in /v1")
	cmd.Flags().StringVar(&in.Model, "model", "", "make the model with this `NAME` the default")
	cmd.Flags().BoolVar(&keyFromInput, "key-stdin", false, "read the key from standard input")
	return cmd
}

// readKey never takes a key as an argument, which other users could see.
func (p *program) readKey(fromInput bool) (string, error) {
	var key []byte
	var err error
	if interactive() {
		p.err.printf("API key (Enter for none, or to keep the saved one): ")
		key, err = term.ReadPassword(int(os.Stdin.Fd()))
		p.err.printf("\n")
	} else if fromInput {
		key, err = io.ReadAll(io.LimitReader(os.Stdin, maxKeyInput))
	}
	return strings.TrimSpace(string(key)), err
}

func (p *program) showSetup(setup engine.Setup, err error) error {
	if err != nil {
		return err
	}
	places := map[secret.Place]string{"": "no key saved", secret.Keyring: "key in the system keyring", secret.File: "key in " + setup.KeyFile + ", which only you can read"}
	return p.show(setup, func() {
		for _, provider := range setup.Providers {
			p.out.printf("%s  %s  (%s)\n", provider.Name, provider.BaseURL, places[provider.KeyPlace])
		}
		if setup.Model != "" {
			p.out.printf("Default model: %s\n", setup.Model)
		}
		p.out.printf("Settings: %s\n", setup.ConfigFile)
	})
}

func (p *program) listModels(ctx context.Context, e *engine.Engine, args []string) error {
	list, err := e.Settings.Models(ctx, engine.Connection{Name: strings.Join(args, "")})
	if err != nil {
		return err
	}
	return p.show(list, func() { p.out.block("", strings.Join(list.Models, "\n")) })
}
