// Package cli owns the belay command: its flags, its text and its exit codes.
// It translates to the engine's operations and decides nothing.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"belay/internal/base/fault"
	"belay/internal/service/engine"
)

// Host is what the executable gives the commands.
type Host struct {
	Assets fs.FS
	// Window opens the native window. It is nil if this executable has none.
	Window func(ctx context.Context, assets fs.FS, folder string) error
}

// The exit codes.
const (
	exitDone        = 0
	exitFailed      = 1
	exitUsage       = 2
	exitPaused      = 3
	exitNeedsUser   = 4
	exitConflict    = 5
	exitNotProven   = 6
	exitInterrupted = 130
)

var exitCodes = map[fault.Code]int{
	fault.Invalid: exitUsage, fault.Secret: exitUsage, fault.NotFound: exitUsage, fault.Forbidden: exitUsage,
	fault.Conflict: exitConflict, fault.Stale: exitConflict, fault.Busy: exitConflict,
}

// program is one run of the command.
type program struct {
	Host
	json     bool
	out, err terminal
	exit     int  // when there is no error
	began    bool // the arguments were accepted

	requireProof bool // a goal that is complete but unproven exits 6

	args     []string // as given
	agreed   []string // further flags, which the user has agreed to at a prompt
	detached bool     // this is the process that --detach has started
}

// Main runs the command and returns its exit code.
func Main(args []string, host Host) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once

	suspendSafely()
	p := &program{Host: host}
	p.out, p.err = standardStreams()
	root := p.rootCommand()
	p.args = textsLast(root, args)
	root.SetArgs(p.args)
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return p.exit
	}
	if !p.began {
		p.json = slices.Contains(args, "--json")
		err = fault.New(fault.Invalid, "%w\nSee `%s --help`.", err, command.CommandPath())
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = errors.New("Interrupted.")
	}
	if p.json {
		_ = p.show(fault.ReplyFor(err), nil) // nowhere is left to report a failure
	} else {
		p.err.in(red).printf("belay:")
		p.err.printf(" %s\n", err)
	}
	if code, known := exitCodes[fault.CodeOf(err)]; known {
		return code
	}
	if ctx.Err() != nil {
		return exitInterrupted
	}
	return exitFailed
}

func (p *program) rootCommand() *cobra.Command {
	cobra.MousetrapHelpText = ""       // or a double-click on Windows shows a warning, not the window
	cobra.EnableCommandSorting = false // help lists the most used first
	root := &cobra.Command{
		Use:   "belay [FOLDER]",
		Short: "A coding agent that works on a goal until its checks pass",
		Long: "Belay works on a goal until checks that it runs itself pass.\n" +
			"With no command it opens the window, or else serves it to a browser.",
		Example: `  belay demo
  belay goal start --check "go test ./..." "Fix the failing date parser"`,
		Version:          version(),
		Args:             folderOrTypo,
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(*cobra.Command, []string) { p.began = true },
		RunE:             p.openInterface,
	}
	root.PersistentFlags().BoolVar(&p.json, "json", false, "print one JSON object, and progress on standard error")
	addSection(root, "Work:", p.demoCommand(), p.chatCommand(), p.goalCommand(), p.backlogCommand(), p.shipCommand(),
		p.proveCommand(), p.runCommand(), p.reviewCommand(), p.scheduleCommand(), p.questionCommand(), p.queueCommand())
	addSection(root, "Look and undo:", p.sessionCommand(), p.contextCommand(), p.worktreeCommand(),
		p.snapshotsCommand())
	addSection(root, "Set up:", p.providerCommand(), p.modelCommand(), p.permissionCommand(), p.settingsCommand(),
		p.doctorCommand())
	addSection(root, "Extend:", p.extensionCommands()...)
	addSection(root, "Connect:", p.serveCommand(), p.acpCommand())
	addCompletion(root)
	addExamples(root)
	return root
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "unknown"
}

// group is a command that only holds others. Cobra's own would answer a
// mistyped one with help and exit 0.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	parent := &cobra.Command{
		Use: name, Short: short,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return fmt.Errorf("`%s` needs a command.", cmd.CommandPath())
			}
			return unknownCommand(cmd, args[0])
		},
		Run: func(*cobra.Command, []string) {},
	}
	parent.AddCommand(commands...)
	return parent
}

func unknownCommand(cmd *cobra.Command, name string) error {
	cmd.SuggestionsMinimumDistance = 2
	if near := cmd.SuggestionsFor(name); len(near) > 0 {
		return fmt.Errorf("There is no command %q. Did you mean %q?", name, near[0])
	}
	return fmt.Errorf("There is no command %q.", name)
}

// one accepts exactly one argument.
func one(name string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch len(args) {
		case 0:
			return fmt.Errorf("%s is missing.", name)
		case 1:
			return nil
		default:
			return fmt.Errorf("%s is one argument, but there are %d. Put it in quotes.", name, len(args))
		}
	}
}

// action is the body of a command.
type action func(ctx context.Context, e *engine.Engine, args []string) error

func withEngine(attended bool, act action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		options, err := engine.ForThisProcess(attended)
		if err != nil {
			return err
		}
		e, err := engine.Open(options)
		if err != nil {
			return err
		}
		err = expandPrefixes(cmd, args, e)
		if err == nil {
			err = act(cmd.Context(), e, args)
		}
		return errors.Join(err, e.Close())
	}
}

// withEngine counts a detached process as attended: it waits for an answer from any other.
func (p *program) withEngine(act action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		return withEngine(interactive() || p.detached, act)(cmd, args)
	}
}

// workCommand builds a command that starts work, and so can be given --detach.
func (p *program) workCommand(use, short string, args cobra.PositionalArgs, act action) *cobra.Command {
	offerFirst := func(ctx context.Context, e *engine.Engine, args []string) error {
		if err := p.offerPersonal(ctx, e); err != nil {
			return err
		}
		return act(ctx, e, args)
	}
	return &cobra.Command{Use: use, Short: short, Args: args, RunE: p.withEngine(offerFirst)}
}

// command builds a command that calls the engine.
func command(use, short string, args cobra.PositionalArgs, act action) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: args, RunE: withEngine(interactive(), act)}
}

// show prints an operation's reply: as JSON, or by calling text.
func (p *program) show(reply any, text func()) error {
	if !p.json {
		text()
		return nil
	}
	encoder := json.NewEncoder(&jsonWriter{w: os.Stdout})
	encoder.SetEscapeHTML(false)
	return encoder.Encode(reply)
}
