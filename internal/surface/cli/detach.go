package cli

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"belay/internal/base/fault"
	"belay/internal/host/process"
	"belay/internal/service/engine"
	"belay/internal/service/view"
)

// detachedFlag marks the process that --detach starts. It gets the same arguments, so the
// mode and the rules pass from one process to the next and are never stored. It prints one
// object once the work has begun, and then nothing.
const detachedFlag = "detached"

// detachable gives a command that starts work its --detach. announce prints the reply with
// which the work began.
func detachable[Reply any](p *program, cmd *cobra.Command, announce func(Reply)) {
	var detach bool
	cmd.Flags().BoolVar(&detach, "detach", false, "give the work to a process of its own, and return once it has begun")
	cmd.Flags().BoolVar(&p.detached, detachedFlag, false, "")
	cmd.Flags().Lookup(detachedFlag).Hidden = true
	inForeground := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !detach || p.detached {
			return inForeground(cmd, args)
		}
		if p.requireProof {
			return fault.New(fault.Invalid, "--detach returns before there is a verdict, so it cannot --require-proof.")
		}
		var reply Reply
		if err := startDetached(cmd.Context(), p.withFlags("--"+detachedFlag, "--json"), &reply); err != nil {
			return err
		}
		return p.show(reply, func() { announce(reply) })
	}
}

// withFlags returns this process's arguments with more flags, and those that the user has agreed to since.
func (p *program) withFlags(flags ...string) []string {
	end := slices.Index(p.args, "--")
	if end < 0 {
		end = len(p.args)
	}
	return slices.Concat(p.args[:end], p.agreed, flags, p.args[end:])
}

func startDetached(ctx context.Context, args []string, reply any) error {
	child, err := process.Detached(args...)
	if err != nil {
		return err
	}
	if !stdinIsTerminal() {
		child.Stdin = os.Stdin // it may hold the objective
	}
	output, err := child.StdoutPipe()
	if err != nil {
		return err
	}
	if err := child.Start(); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = child.Process.Signal(os.Interrupt) })()
	var printed json.RawMessage
	if err := json.NewDecoder(output).Decode(&printed); err != nil {
		return errors.Join(errors.New("The process that was to do the work ended before it began."), child.Wait())
	}
	var failure fault.Reply
	if json.Unmarshal(printed, &failure) == nil && failure.Error.Code != "" {
		_ = child.Wait() // it has said why it failed
		return fault.New(failure.Error.Code, "%s", failure.Error.Message)
	}
	return errors.Join(json.Unmarshal(printed, reply), child.Process.Release())
}

// stayWith is all that a detached process does once the work has begun.
func (p *program) stayWith(ctx context.Context, e *engine.Engine, began any) error {
	_ = p.show(began, nil) // whoever started it may have gone
	e.AwaitRest(ctx)
	return nil
}

func (p *program) announceDetached(v view.Session) {
	if !v.Running {
		p.out.session(v)
		return
	}
	p.out.printf("Session %s is at work in %s, and goes on without this terminal.\n", v.SessionID, v.Workspace.Path)
	p.out.printf("Follow:  belay session show --follow %s\n", v.SessionID)
	p.out.printf("Steer:   belay run --session %s MESSAGE\n", v.SessionID)
	p.out.printf("Stop:    belay goal pause %s\n", v.SessionID)
}
