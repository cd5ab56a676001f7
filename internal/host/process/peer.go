package process

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"belay/internal/base/diag"
)

// maxAnswer is the most that Ask keeps of a program's standard output.
const maxAnswer = 1 << 20

// Program is something to talk to over its standard input and output.
type Program struct {
	Argv []string // a bare name is looked for on the login shell's PATH too
	Env  []string // as NAME=value, on top of a command's usual environment
}

// Peer is a running Program. Its Output is what it prints as errors.
type Peer struct {
	*Process
	In  io.WriteCloser
	Out io.ReadCloser
}

// Connect starts a program. The caller closes the Peer.
func (l *Launcher) Connect(program Program) (*Peer, error) {
	path, err := l.find(program.Argv[0])
	if err != nil {
		return nil, err
	}
	theirIn, in, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	out, theirOut, err := os.Pipe()
	if err != nil {
		closeAll(theirIn, in)
		return nil, err
	}
	defer closeAll(theirIn, theirOut)
	p, err := l.start(order{
		Argv: append([]string{path}, program.Argv[1:]...), Env: program.Env, files: []*os.File{theirIn, theirOut},
	})
	if err != nil {
		closeAll(in, out)
		return nil, err
	}
	return &Peer{p, in, out}, nil
}

// Close ends the program and all that it started.
func (p *Peer) Close() {
	p.Stop()
	_, _ = p.In.Close(), p.Out.Close() // they may be closed already
}

func (l *Launcher) find(name string) (string, error) {
	dirs := []string{l.options.Dir}
	switch {
	case filepath.IsAbs(name):
		dirs = []string{""}
	case !strings.ContainsAny(name, `/\`):
		dirs = filepath.SplitList(searchPath())
	}
	for _, dir := range dirs {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(path) {
			return path, nil
		}
	}
	return "", fmt.Errorf("there is no program named %s", name)
}

// Ask runs a program to its end, like Run, with the given input. It returns the
// standard output apart: the Result has only what was printed as errors.
func (l *Launcher) Ask(
	ctx context.Context, program Program, input []byte, timeout time.Duration,
) (string, Result, error) {
	p, err := l.Connect(program)
	if err != nil {
		return "", Result{}, err
	}
	defer p.Close()
	go func() {
		defer diag.Recover(ctx)
		defer p.In.Close()
		_, _ = p.In.Write(input) // a program need not read it
	}()
	answer := make(chan []byte, 1)
	go func() {
		defer diag.Recover(ctx)
		defer close(answer)
		kept, _ := io.ReadAll(io.LimitReader(p.Out, maxAnswer))
		_, _ = io.Copy(io.Discard, p.Out)
		answer <- kept
	}()
	result := p.await(ctx, timeout)
	defer time.AfterFunc(drainTime, p.Close).Stop()
	return string(<-answer), result, nil
}
