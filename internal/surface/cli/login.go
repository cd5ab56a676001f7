package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"belay/internal/base/diag"
	"belay/internal/base/fault"
	"belay/internal/host/config"
	"belay/internal/service/extensions"
	"belay/internal/service/view"
)

// signIn prints the page, and opens it only for someone at a terminal.
func (p *program) signIn(
	ctx context.Context, o extensions.Extensions, q extensions.ExtensionsQuery, args []string,
) (view.Extensions, error) {
	server := extensions.ServerQuery{ExtensionsQuery: q, Name: args[0]}
	page, err := o.BeginSignIn(ctx, server)
	if err != nil {
		return view.Extensions{}, err
	}
	p.err.printf("Sign in with a browser on this machine:\n%s\n", page.URL)
	if interactive() {
		browser.Stdout, browser.Stderr = io.Discard, io.Discard
		go func() {
			defer diag.Recover(ctx)
			diag.Dropped("opening a browser", browser.OpenURL(page.URL))
		}()
	}
	return o.AwaitSignIn(ctx, server)
}

func signOut(
	ctx context.Context, o extensions.Extensions, q extensions.ExtensionsQuery, args []string,
) (view.Extensions, error) {
	return o.SignOut(ctx, extensions.ServerQuery{ExtensionsQuery: q, Name: args[0]})
}

// setUpForEditor is `provider add`, for an editor that cannot give it a name.
func (p *program) setUpForEditor(cmd *cobra.Command) error {
	if !interactive() {
		return fault.New(fault.Invalid, "--login needs a terminal. Without one, use `belay provider add`.")
	}
	var names []string
	for _, preset := range config.Presets {
		if preset.BaseURL != "" {
			names = append(names, preset.Name)
		}
	}
	p.err.printf("Providers: %s\nFor any other, use `belay provider add`.\nWhich do you use? ",
		strings.Join(names, ", "))
	// The key is read from the same terminal, so nothing may read ahead.
	var name string
	if _, err := fmt.Scanln(&name); err != nil {
		return fault.New(fault.Invalid, "No provider was chosen. Type one of the names.")
	}
	return p.addProviderCommand().RunE(cmd, []string{name})
}
