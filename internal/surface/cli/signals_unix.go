//go:build unix

package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"

	"belay/internal/base/diag"
	"belay/internal/base/suspend"
)

// outliveTerminal keeps work going when the terminal closes, when nobody reads the output
// any more, and when the shell has put it in the background. The channel gets a value once
// the terminal has closed.
func outliveTerminal() <-chan os.Signal {
	// These two are caught, not ignored, since commands would inherit that.
	hungUp := make(chan os.Signal, 1)
	signal.Notify(hungUp, syscall.SIGHUP)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signal.Ignore(syscall.SIGTTIN) // reading then fails, where it would stop the process
	return hungUp
}

// underNohup is read before any signal is caught.
var underNohup = signal.Ignored(syscall.SIGHUP)

// suspendSafely takes over Ctrl-Z, so that it never stops Belay while others wait for its locks.
func suspendSafely() {
	if signal.Ignored(syscall.SIGTSTP) {
		return
	}
	asked := make(chan os.Signal, 1)
	signal.Notify(asked, syscall.SIGTSTP)
	go func() {
		defer diag.Recover(context.Background())
		for range asked {
			suspend.WhenFree(stopUntilContinued)
		}
	}()
}

func stopUntilContinued() {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if syscall.Kill(os.Getpid(), syscall.SIGSTOP) == nil {
		<-continued // this thread may run on for a moment after the call
	}
}

// suspendJob is Ctrl-Z in a raw terminal, which sends no signal. It returns once the job goes on.
func suspendJob() {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if !signal.Ignored(syscall.SIGTSTP) && syscall.Kill(0, syscall.SIGTSTP) == nil {
		<-continued
	}
}

// inForeground is false while the shell has a terminal for another program.
func inForeground(terminal *os.File) bool {
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err != nil || group == syscall.Getpgrp()
}
