package process

import (
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// listeners returns the user's processes that listen on a port. With none it fails, since
// lsof does not see other users'.
func listeners(port int) (pids []int, err error) {
	output, _ := exec.Command("/usr/sbin/lsof", "-nP", "-t", fmt.Sprintf("-iTCP:%d", port), "-sTCP:LISTEN").Output()
	for field := range strings.FieldsSeq(string(output)) {
		pid, _ := strconv.Atoi(field) // 0 is nobody's
		pids = append(pids, pid)
	}
	if pids == nil {
		return nil, errors.New("none of the user's programs listens there")
	}
	return pids, nil
}

// has reports whether a process is the command's.
func (t *tree) has(pid int) bool {
	session, _ := unix.Getsid(pid)
	return session == t.supervisor.cmd.Process.Pid || hasVariable(pid, t.supervisor.mark)
}
