//go:build unix

package process

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"belay/internal/base/diag"
	"belay/internal/host/sandbox"
)

const (
	supervisorName = "belay-supervisor"
	channelFD      = 3
)

// Turning into a supervisor here, not in main, skips the rest of start-up and
// works in every executable that can launch commands, test binaries included.
func init() {
	if len(os.Args) == 2 && os.Args[0] == supervisorName {
		if err := supervise(os.Args[1]); err != nil {
			os.Exit(1)
		}
		os.Exit(0)
	}
}

// supervise is the whole life of a supervisor. It runs orders one at a time
// until its channel closes, which the kernel sees to however Belay ends.
func supervise(encodedPlan string) error {
	belay, err := openChannel(channelFD)
	if err != nil {
		return err
	}
	if err := prepare(encodedPlan); err != nil {
		return errors.Join(err, belay.send(report{Error: err.Error()}))
	}
	ctx, hangUp := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	defer hangUp()
	orders := make(chan order)
	go func() {
		defer diag.Recover(ctx)
		defer hangUp()
		for {
			o, err := belay.receiveOrder()
			if err != nil {
				return
			}
			orders <- o
		}
	}()

	// A report that cannot be sent means that Belay is gone, which ends ctx.
	tell := func(r report) { _ = belay.send(r) }
	tell(report{})
	for {
		select {
		case o := <-orders:
			execute(ctx, o, tell)
		case <-ctx.Done():
			return nil
		}
	}
}

func prepare(encodedPlan string) error {
	withholdDescriptors()
	if err := adoptOrphans(); err != nil {
		return fmt.Errorf("cannot adopt orphans: %w", err)
	}
	var plan *sandbox.Plan
	if err := json.Unmarshal([]byte(encodedPlan), &plan); err != nil || plan == nil {
		return err
	}
	return plan.Confine()
}

// withholdDescriptors keeps from commands any file that Belay's own parent left
// open, since the sandbox has no say over files that are open already.
func withholdDescriptors() {
	entries, _ := os.ReadDir("/dev/fd") // there is no other portable list
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd >= channelFD {
			syscall.CloseOnExec(fd)
		}
	}
}

func execute(ctx context.Context, o order, tell func(report)) {
	input, output, errorOutput := o.streams(os.Stdin) // our own input is the null device
	pid, err := syscall.ForkExec(o.Argv[0], o.Argv, &syscall.ProcAttr{
		Dir:   o.Dir,
		Env:   override(os.Environ(), o.Env...),
		Files: []uintptr{input.Fd(), output.Fd(), errorOutput.Fd()},
		Sys:   &syscall.SysProcAttr{Setpgid: true},
	})
	closeAll(o.files...)
	if err != nil {
		tell(report{Error: err.Error()})
		return
	}
	tell(report{})

	ended := make(chan int, 1)
	go func() {
		defer diag.Recover(ctx)
		ended <- reapUntil(pid)
	}()
	// Before Linux 7.0 each thread has a sandbox of its own, so only the one that started
	// a command may signal it. This code runs during init, and so stays on that thread.
	killGroup := func() { _ = syscall.Kill(-pid, syscall.SIGKILL) } // it may be empty
	var code int
	select {
	case code = <-ended:
	case <-ctx.Done():
		killGroup()
		code = <-ended
	}
	killGroup()
	killOrphans()
	tell(report{ExitCode: code})
}

// reapUntil collects children, adopted ones too, until pid ends, and returns
// its exit code.
func reapUntil(pid int) int {
	for {
		var status syscall.WaitStatus
		ended, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case err != nil && !errors.Is(err, syscall.EINTR):
			return exitKilled
		case ended == pid && status.Signaled():
			return 128 + int(status.Signal())
		case ended == pid:
			return status.ExitStatus()
		}
	}
}
