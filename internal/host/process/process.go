package process

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"belay/internal/base/diag"
	"belay/internal/base/uptime"
)

const (
	// exitKilled is the exit code of a killed command, as a shell reports it.
	exitKilled = 128 + 9
	// drainTime bounds the wait for the end of the output once a command is
	// gone. It passes only if a process out of Belay's reach holds the pipe.
	drainTime = time.Second
)

// An order is a program to start.
type order struct {
	Dir  string
	Argv []string
	Env  []string // set on top of the site's

	// files are its error output and, if Belay talks to it, its input and output.
	files []*os.File
	tee   io.Writer
	long  bool // see Options.LongOutput
}

func (o order) streams(null *os.File) (input, output, errorOutput *os.File) {
	if len(o.files) == 1 {
		return null, o.files[0], o.files[0]
	}
	return o.files[1], o.files[2], o.files[0]
}

// closeAll is for the ends of pipes, which hold nothing that could be lost.
func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

// Process is a command and everything that it starts.
type Process struct {
	tree     *tree
	output   capture
	stopped  atomic.Bool
	done     chan struct{}
	exitCode int // set before done is closed
}

func start(s *site, o order) (*Process, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer writer.Close()
	o.files = append([]*os.File{writer}, o.files...)
	t, err := s.spawn(o)
	if err != nil {
		_ = reader.Close()
		return nil, err
	}
	p := &Process{tree: t, done: make(chan struct{}), exitCode: exitPanicked, output: capture{long: o.long}}
	go p.watch(reader, o.tee)
	return p, nil
}

// exitPanicked stands for the exit code of a command that Belay failed to follow.
const exitPanicked = 1

// watch collects the output and the exit code. A panic in tee fails the command.
func (p *Process) watch(pipe *os.File, tee io.Writer) {
	defer diag.Recover(context.Background())
	defer close(p.done)
	defer pipe.Close()
	var output io.Writer = &p.output
	if tee != nil {
		output = io.MultiWriter(output, tee)
	}
	drained := make(chan error, 1)
	go func() {
		drained <- diag.Guard(func() error {
			defer pipe.Close()           // or after a panic the command would wait for a reader
			_, _ = io.Copy(output, pipe) // it fails only when the pipe is closed above
			return nil
		})
	}()
	p.exitCode = p.tree.wait()
	select {
	case err := <-drained:
		if err != nil {
			fmt.Fprintf(&p.output, "\n%s\n", err)
			p.exitCode = exitPanicked
		}
	case <-time.After(drainTime):
	}
}

// Output returns what the command has printed since the last call, bounded
// and cleaned like Result.Output.
func (p *Process) Output() string {
	if p.Running() {
		return p.output.takeFinished()
	}
	return p.output.take()
}

// Running reports whether the command has yet to end.
func (p *Process) Running() bool {
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// Wait returns the exit code once the command and all that it started are gone.
func (p *Process) Wait() int {
	<-p.done
	return p.exitCode
}

// Stop kills the command and all that it started, and waits for that.
func (p *Process) Stop() {
	if p.Running() && !p.stopped.Swap(true) {
		p.tree.kill()
	}
	<-p.done
}

func (p *Process) await(ctx context.Context, timeout time.Duration) Result {
	began := time.Now()
	expired := make(chan struct{})
	if timeout > 0 {
		stop := uptime.AfterFunc(timeout, func() { close(expired) })
		defer stop()
	}
	var result Result
	select {
	case <-p.done:
		result.Cancelled = p.stopped.Load() // by Launcher.Close
	case <-expired:
		result.TimedOut = true
	case <-ctx.Done():
		result.Cancelled = true
	}
	p.Stop()
	result.ExitCode, result.Output, result.Duration = p.exitCode, p.Output(), time.Since(began)
	return result
}
