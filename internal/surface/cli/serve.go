package cli

import (
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"belay/internal/base/diag"
	"belay/internal/host/workspace"
	"belay/internal/service/engine"
	"belay/internal/surface/api"
)

const anyLocalPort = "127.0.0.1:0"

func (p *program) serveCommand() *cobra.Command {
	var address string
	cmd := &cobra.Command{
		Use: "serve", Short: "Serve the interface and the HTTP API to this machine", Args: cobra.NoArgs,
		RunE: withEngine(true, func(ctx context.Context, e *engine.Engine, _ []string) error {
			return p.serve(ctx, e, address, "", false)
		}),
	}
	cmd.Flags().StringVar(&address, "listen", anyLocalPort, "the `ADDRESS` to listen on; port 0 picks a free one")
	return cmd
}

func (p *program) serve(ctx context.Context, e *engine.Engine, address, folder string, launch bool) error {
	server, err := api.Listen(address)
	if err != nil {
		return err
	}
	link := server.Link(folder)
	if err := p.show(server, func() {
		p.out.printf("Belay is at %s\nCtrl-C stops it, and pauses its goals.\n", link)
	}); err != nil {
		return err
	}
	if launch {
		browser.Stdout, browser.Stderr = io.Discard, io.Discard
		// Through a private file, since other users can read a command's arguments.
		// If no browser opens, the link is printed.
		page := `<meta http-equiv="refresh" content="0;url=` + html.EscapeString(link) + `">`
		go func() { diag.Dropped("opening a browser", browser.OpenReader(strings.NewReader(page))) }()
	}
	e.Keep()
	ctx = p.untilIdleAfterHangUp(ctx, e)
	return server.Serve(ctx, e, p.Assets)
}

// untilIdleAfterHangUp returns a context that also ends once the terminal has closed and
// the work that was under way is done. Under nohup the server stays.
func (p *program) untilIdleAfterHangUp(ctx context.Context, e *engine.Engine) context.Context {
	hungUp := outliveTerminal()
	if underNohup {
		return ctx
	}
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer diag.Recover(ctx)
		defer cancel()
		select {
		case <-hungUp:
			e.AwaitRest(ctx)
		case <-ctx.Done():
		}
	}()
	return ctx
}

// folderOrTypo accepts the root command's one optional argument.
func folderOrTypo(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if _, err := os.Stat(args[0]); len(args) == 1 && (err == nil || strings.ContainsAny(args[0], `/\`)) {
		return nil
	}
	return fmt.Errorf("%w There is no such folder either.", unknownCommand(cmd, args[0]))
}

// openInterface opens the window where it can, and serves a browser elsewhere.
func (p *program) openInterface(cmd *cobra.Command, args []string) (err error) {
	var folder string
	if len(args) == 1 {
		folder, err = workspace.Resolve(args[0])
		if err != nil {
			return err
		}
	}
	display := runtime.GOOS != "linux" || os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != ""
	if display && p.Window != nil {
		outliveTerminal()
		return p.Window(cmd.Context(), p.Assets, folder)
	}
	if desktop, found := desktopExecutable(); display && found {
		err := runDesktop(cmd.Context(), desktop, args)
		if exit, ended := errors.AsType[*exec.ExitError](err); !ended || exit.ExitCode() != missingLibrary {
			return err
		}
		p.err.printf("The window cannot start without that library, so Belay will use a browser.\n")
	}
	return withEngine(true, func(ctx context.Context, e *engine.Engine, _ []string) error {
		return p.serve(ctx, e, anyLocalPort, folder, display)
	})(cmd, args)
}

// missingLibrary is the dynamic loader's exit code.
const missingLibrary = 127

func desktopExecutable() (string, bool) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self) // macOS gives the link on PATH
	}
	if err != nil {
		return "", false
	}
	path, err := exec.LookPath(filepath.Join(filepath.Dir(self), "belay-desktop"))
	return path, err == nil
}

func runDesktop(ctx context.Context, path string, args []string) error {
	desktop := exec.CommandContext(ctx, path, append([]string{"--"}, args...)...)
	desktop.Stdout, desktop.Stderr = os.Stdout, os.Stderr
	desktop.Cancel = func() error { return desktop.Process.Signal(os.Interrupt) }
	if err := desktop.Run(); ctx.Err() == nil {
		return err
	}
	return nil
}
