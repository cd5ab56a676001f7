//go:build window

package app

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// bench is a display on which programs run with testdata/probe.js in their page.
type bench struct {
	*desktop
	library, script string
}

func openBench(b testing.TB, modelURL string) bench {
	d := openDisplay(b, "OPENAI_BASE_URL="+modelURL)
	// It is linked with nothing, so that it costs Belay's child processes nothing.
	library := filepath.Join(d.dir, "probe.so")
	flags := strings.Fields(d.run("pkg-config", "--cflags", "webkit2gtk-4.1"))
	d.run("cc", append(flags, "-shared", "-fPIC", "-Wl,-z,lazy", "-o", library,
		filepath.Join("testdata", "probe.c"))...)
	script, err := os.ReadFile(filepath.Join("testdata", "probe.js"))
	require.NoError(b, err)
	return bench{d, library, string(script)}
}

// probe is a running program, and the reports from its page.
type probe struct {
	bench
	cmd     *exec.Cmd
	reports *bufio.Scanner
}

// launch starts a program, in whose page it calls a function of the script.
func (b bench) launch(program, function string, arguments ...any) probe {
	list, err := json.Marshal(append([]any{}, arguments...))
	require.NoError(b.t, err)
	cmd := b.command(program)
	cmd.Env = append(cmd.Environ(), "LD_PRELOAD="+b.library,
		fmt.Sprintf("PROBE={%s\n%s(...%s).catch((error) => report(String(error)))}", b.script, function, list))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	out, err := cmd.StdoutPipe()
	require.NoError(b.t, err)
	require.NoError(b.t, cmd.Start())
	p := probe{b, cmd, bufio.NewScanner(out)}
	p.reports.Buffer(nil, 1<<24)
	b.t.Cleanup(p.end)
	return p
}

// read waits for the next report.
func (p probe) read(value any) {
	p.t.Helper()
	defer time.AfterFunc(time.Minute, func() {
		p.screenshot("failed-" + p.t.Name())
		p.end()
	}).Stop()
	for p.reports.Scan() {
		if text, found := strings.CutPrefix(p.reports.Text(), "probe "); found {
			require.NoError(p.t, json.Unmarshal([]byte(text), value), text)
			return
		}
	}
	p.t.Fatalf("%s made no report", p.cmd.Path)
}

func (p probe) end() {
	if p.cmd.ProcessState == nil {
		_ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL)
		_ = p.cmd.Wait()
	}
}

// megabytes is the memory that a process and its descendants hold, other than mapped files.
func megabytes(pid string) float64 {
	status, _ := os.ReadFile("/proc/" + pid + "/status") // a child may have ended
	_, rest, _ := strings.Cut(string(status), "RssAnon:")
	number, _, _ := strings.Cut(rest, "kB")
	kilobytes, _ := strconv.ParseFloat(strings.TrimSpace(number), 64)
	total := kilobytes / 1000
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			total += megabytes(child)
		}
	}
	return total
}
