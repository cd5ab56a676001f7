package process

import (
	"fmt"
	"os"
	"strings"
)

// listeners returns the processes that listen on a port, with 0 for any that is another user's.
func listeners(port int) (pids []int, err error) {
	sockets, err := listeningSockets(port)
	if err != nil || len(sockets) == 0 {
		return nil, err
	}
	for _, pid := range allProcesses() {
		dir := fmt.Sprintf("/proc/%d/fd/", pid)
		files, _ := os.ReadDir(dir) // it has gone, or is not ours to look at
		for _, file := range files {
			target, _ := os.Readlink(dir + file.Name())
			if _, listens := sockets[target]; listens {
				sockets[target] = true
				pids = append(pids, pid)
			}
		}
	}
	for _, found := range sockets {
		if !found {
			pids = append(pids, 0)
		}
	}
	return pids, nil
}

// listeningSockets returns them as a process's open files name them, each mapped to false.
func listeningSockets(port int) (map[string]bool, error) {
	const localAddress, state, inode, listen = 1, 3, 9, "0A"
	v4, err := os.ReadFile("/proc/net/tcp")
	v6, _ := os.ReadFile("/proc/net/tcp6") // missing without IPv6
	sockets := map[string]bool{}
	for line := range strings.Lines(string(v4) + string(v6)) {
		f := strings.Fields(line)
		if len(f) > inode && f[state] == listen && strings.HasSuffix(f[localAddress], fmt.Sprintf(":%04X", port)) {
			sockets["socket:["+f[inode]+"]"] = false
		}
	}
	return sockets, err
}

// has reports whether a process is the command's. Its supervisor adopts all that lose their parent.
func (t *tree) has(pid int) bool {
	for ; pid > 1; pid = parentOf(pid) {
		if pid == t.supervisor.cmd.Process.Pid {
			return true
		}
	}
	return false
}
