//go:build unix

package process

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"belay/internal/host/sandbox"
)

// How long a supervisor gets before Belay takes it for stuck.
const (
	startPatience = 30 * time.Second // to be ready, or to start a command
	killPatience  = 2 * time.Second  // to kill one, which Belay then does itself
)

// supervisor is Belay's handle on a process that runs supervise.
type supervisor struct {
	cmd     *exec.Cmd
	channel channel
	mark    string // a variable that its descendants inherit
}

// startSupervisor returns a supervisor that is ready and, given a plan, confined.
func startSupervisor(env []string, plan *sandbox.Plan) (*supervisor, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	encodedPlan, err := json.Marshal(plan)
	if err != nil {
		return nil, err
	}
	ours, theirs, err := newChannel()
	if err != nil {
		return nil, err
	}
	s := &supervisor{channel: ours, mark: treeMarker + rand.Text()[:10] + "=1"}
	s.cmd = &exec.Cmd{
		Path:        self,
		Args:        []string{supervisorName, string(encodedPlan)},
		Env:         override(env, s.mark),
		Dir:         "/",
		ExtraFiles:  []*os.File{theirs},
		SysProcAttr: detached(),
	}
	if plan != nil {
		err = plan.Start(s.cmd)
	} else {
		err = s.cmd.Start()
	}
	_ = theirs.Close()
	if err != nil {
		_ = ours.Close()
		return nil, err
	}
	ready, err := s.promptReport()
	if err == nil && ready.Error != "" {
		err = errors.New(ready.Error)
	}
	if err != nil {
		s.dismiss()
		return nil, fmt.Errorf("its supervisor failed: %w", err)
	}
	return s, nil
}

// promptReport reads a report that is due at once. If none comes it closes the
// channel, so that a late one is not taken for the next.
func (s *supervisor) promptReport() (report, error) {
	overdue := time.AfterFunc(startPatience, func() { _ = s.channel.Close() })
	defer overdue.Stop()
	return s.channel.receiveReport()
}

// hangUp makes the supervisor kill its command, report and exit, just as it
// would if Belay had died. These calls fail only if it has gone already.
func (s *supervisor) hangUp() {
	_ = s.channel.CloseWrite()
	_ = s.channel.SetReadDeadline(time.Now().Add(killPatience))
}

// dismiss ends a supervisor that has no command.
func (s *supervisor) dismiss() {
	_ = s.channel.Close()
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait() // it was killed, which is all that the error says
}

// killAbandoned kills the command of a supervisor that died or hangs, finding
// its processes by their session or their mark. It must come before dismiss,
// which frees the supervisor's id, and so the session's, for reuse.
func (s *supervisor) killAbandoned() {
	killed := map[int]bool{}
	for found := true; found; { // again, for those forked meanwhile
		found = false
		for _, pid := range allProcesses() {
			session, _ := unix.Getsid(pid)
			if !killed[pid] && (session == s.cmd.Process.Pid || hasVariable(pid, s.mark)) {
				_ = syscall.Kill(pid, syscall.SIGKILL)
				killed[pid], found = true, true
			}
		}
	}
}
