//go:build unix

package tool

import (
	"context"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/core/event"
	"belay/internal/host/process"
	"belay/internal/host/sandbox"
)

func TestAShellReceiptSaysHowTheCommandEnded(t *testing.T) {
	b := newBench(t, nil)
	for command, want := range map[string]event.Receipt{
		"echo hi": {Outcome: event.OK, Output: "hi", ExitCode: new(0)},
		"true":    {Outcome: event.OK, Output: "[No output. Exit code 0.]", ExitCode: new(0)},
		"echo permission denied; exit 2": {
			Outcome: event.Failed, Output: "permission denied\n[Exit code 2.]", ExitCode: new(2),
		},
	} {
		assert.Equal(t, want, b.call("shell", args{"command": command}))
	}

	receipt := b.call("shell", args{"command": "sleep 600", "timeout_seconds": 0.01})
	assert.Equal(t, event.Failed, receipt.Outcome)
	assert.Contains(t, receipt.Output, "Timed out after 0.01 s")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	receipt, err := b.action("shell", args{"command": "sleep 600"}).Run(ctx)
	require.NoError(t, err)
	assert.Equal(t, event.Interrupted, receipt.Outcome)
}

func TestARefusalInTheSandboxIsExplained(t *testing.T) {
	if err := sandbox.Available(); err != nil {
		t.Skip(err)
	}
	b, hidden := newBench(t, nil), t.TempDir()
	b.shell = process.NewLauncher(process.Options{
		Dir: b.dir, Sandbox: &sandbox.Policy{Workspace: b.dir, Hidden: []string{hidden}},
	})
	assert.Contains(t, b.call("shell", args{"command": "LC_ALL=C touch " + hidden + "/file"}).Output,
		"run it again with unsandboxed")
	assert.NotContains(t, b.call("shell", args{"command": "LC_ALL=C touch " + hidden + "/file; true"}).Output,
		"unsandboxed", "a command that succeeded needs no hint")
}

func (b *bench) startJob(command string) string {
	b.t.Helper()
	return regexp.MustCompile(`job-\w+`).
		FindString(b.call("shell", args{"command": command, "background": true}).Output)
}

func TestAJobGivesEachPieceOfOutputOnce(t *testing.T) {
	b := newBench(t, nil)
	id := b.startJob("mkfifo gate; echo first; cat gate; exit 4")
	output := func() string { return b.call("job", args{"id": id, "action": "output"}).Output }
	require.Eventually(t, func() bool {
		return strings.HasPrefix(output(), "first\n")
	}, time.Minute, 2*time.Millisecond)
	assert.Equal(t, "["+id+" is running.]", output())
	assert.Equal(t, 1, b.Jobs())

	b.call("shell", args{"command": "echo second >gate"})
	b.jobs.find(jobID(id)).Wait()
	assert.Equal(t, "second\n["+id+" has ended with exit code 4.]", output())
	assert.Zero(t, b.Jobs())

	b.Box = NewBox(b.equipment)
	b.startJob("true")
	assert.Contains(t, b.failure("job", args{"id": id, "action": "stop"}), "there is no job")
}

func TestOnlySoManyJobsRunAtOnce(t *testing.T) {
	b := newBench(t, nil)
	var id string
	for range maxRunningJobs {
		id = b.startJob("sleep 600")
	}
	assert.Contains(t, b.failure("shell", args{"command": "true", "background": true}), id)
	assert.Equal(t, "["+id+" was stopped.]", b.call("job", args{"id": id, "action": "stop"}).Output)

	for range maxKnownJobs {
		b.jobs.find(jobID(b.startJob("true"))).Wait()
	}
	assert.Equal(t, maxRunningJobs-1, b.Jobs())
	assert.Len(t, b.jobs.known, maxKnownJobs)
}
