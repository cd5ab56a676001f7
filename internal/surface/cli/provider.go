package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"belay/internal/base/fault"
	"belay/internal/base/secret"
	"belay/internal/host/config"
	"belay/internal/service/engine"
	"belay/internal/service/settings"
)

const maxKeyInput = 64 << 10

func (p *program) providerCommand() *cobra.Command {
	return group("provider", "Set up the servers that models run on",
		p.addProviderCommand(),
		command("list", "Show the providers, pools and default model", cobra.NoArgs,
			func(ctx context.Context, e *engine.Engine, _ []string) error {
				return p.showSetup(e.Settings.Get(ctx))
			}),
		command("models [NAME]", "Test a provider and list its models", cobra.MaximumNArgs(1), p.listModels),
		p.accountsCommand(),
		command("remove NAME", "Remove a provider and its keys", one("NAME"),
			func(ctx context.Context, e *engine.Engine, args []string) error {
				return p.showSetup(e.Settings.RemoveProvider(ctx, args[0]))
			}),
	)
}

func (p *program) addProviderCommand() *cobra.Command {
	var in settings.NewProvider
	var keyFromInput bool
	cmd := command("add NAME", "Save a provider, its key and the default model", one("NAME"),
		func(ctx context.Context, e *engine.Engine, args []string) (err error) {
			in.Name = args[0]
			in.Key, err = p.readKey(keyFromInput)
			if err != nil {
				return err
			}
			setup, err := e.Settings.AddProvider(ctx, in)
			if fault.CodeOf(err) == fault.NotFound {
				return fault.New(fault.Invalid, "%w Leave out --model to see them all, or insist with --unlisted.", err)
			}
			if err == nil && setup.Model == "" {
				return p.showSetup(p.offerModels(ctx, e, in.Name, setup))
			}
			if err == nil {
				p.warnIfRefused(ctx, e, in)
			}
			return p.showSetup(setup, err)
		})
	var names []string
	for _, preset := range config.Presets {
		if preset.BaseURL != "" {
			names = append(names, preset.Name)
		}
	}
	cmd.Long = "Save a provider. At a terminal, Belay asks for the key. With no default model yet, it offers the " +
		"provider's.\nThese names need no --url: " + strings.Join(names, ", ") + ". With azure, give your resource's."
	cmd.Flags().StringVar(&in.BaseURL, "url", "", "the `URL` of its API, usually ending in /v1")
	cmd.Flags().StringVar((*string)(&in.Wire), "wire", "",
		"the `PROTOCOL` that it speaks: chat, responses or anthropic (default: the preset's, else chat)")
	cmd.Flags().StringVar(&in.Account, "account", "", "save the key as a further account with this `NAME`")
	cmd.Flags().StringVar(&in.Model, "model", "", "make the model with this `NAME` the default")
	cmd.Flags().BoolVar(&in.Unlisted, "unlisted", false, "take that model even if the provider does not list it")
	cmd.Flags().BoolVar(&keyFromInput, "key-stdin", false, "read the key from standard input")
	return cmd
}

// readKey never takes a key as an argument, which other users could see.
func (p *program) readKey(fromInput bool) (string, error) {
	var key []byte
	var err error
	if interactive() {
		p.err.printf("API key (Enter for none, or to keep the present one): ")
		key, err = term.ReadPassword(int(os.Stdin.Fd()))
		p.err.printf("\n")
	} else if fromInput {
		key, err = io.ReadAll(io.LimitReader(os.Stdin, maxKeyInput+1))
	}
	if len(key) > maxKeyInput {
		return "", fault.New(fault.Invalid, "The input is over %d KiB, which no key is. Give only the key.",
			maxKeyInput>>10)
	}
	return strings.TrimSpace(string(key)), err
}

func (p *program) accountsCommand() *cobra.Command {
	var policy config.Policy
	cmd := command("accounts NAME ACCOUNT...", "Order a provider's accounts; one left out is removed, with its key",
		cobra.MinimumNArgs(2),
		func(ctx context.Context, e *engine.Engine, args []string) error {
			return p.showSetup(
				e.Settings.SetAccounts(ctx, args[0], settings.AccountOrder{Accounts: args[1:], Policy: policy}))
		})
	cmd.Flags().StringVar((*string)(&policy), "policy", "",
		"`HOW` to use them: ordered falls back, fixed uses only the first")
	return cmd
}

func (p *program) showSetup(setup settings.Setup, err error) error {
	if err != nil {
		return err
	}
	return p.show(setup, func() {
		for _, provider := range setup.Providers {
			if len(provider.Accounts) == 1 {
				p.out.printf("%s  %s  (%s; %s)\n", provider.Name, provider.BaseURL, provider.Wire,
					keySource(provider.Accounts[0], setup))
				continue
			}
			p.out.printf("%s  %s  (%s; accounts %s)\n", provider.Name, provider.BaseURL, provider.Wire, provider.Policy)
			for _, account := range provider.Accounts {
				p.out.printf("  %s: %s\n", account.Name, keySource(account, setup))
			}
		}
		for _, m := range setup.Models {
			set, _ := json.Marshal(m.Model) // it was read from the settings
			p.out.printf("Model %s: %s\n", m.Name, set)
		}
		for _, pool := range setup.Pools {
			p.out.printf("Pool %s (%s): %s\n", pool.Name, cmp.Or(pool.Strategy, config.Ordered),
				strings.Join(pool.Models, ", "))
		}
		if router := setup.Router; router.Judge != "" {
			p.out.printf("Router: %s gives simple turns to %s\n", router.Judge, router.Cheap)
		}
		if setup.Model != "" {
			p.out.printf("Default model: %s\n", setup.Model)
		}
		p.out.printf("Settings: %s\n", setup.ConfigFile)
	})
}

func keySource(account settings.Account, setup settings.Setup) string {
	switch {
	case account.KeyEnv != "":
		return "key in $" + account.KeyEnv
	case account.KeyCommand:
		return "key from a command"
	case account.KeyPlace == secret.Keyring:
		return "key in the system keyring"
	case account.KeyPlace == secret.File:
		return "key in " + setup.KeyFile + ", which only you can read"
	default:
		return "no key saved"
	}
}
