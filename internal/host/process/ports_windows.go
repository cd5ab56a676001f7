package process

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

// listeners returns the processes that listen on a port.
func listeners(port int) (pids []int, err error) {
	netstat := exec.Command("netstat", "-ano")
	netstat.SysProcAttr = detached()
	output, err := netstat.Output()
	for line := range strings.Lines(string(output)) {
		// The state is in the system's language, so a listener is known by having no peer.
		f := strings.Fields(line)
		if len(f) >= 5 && f[0] == "TCP" && strings.HasSuffix(f[1], fmt.Sprintf(":%d", port)) &&
			strings.HasSuffix(f[2], ":0") {
			pid, _ := strconv.Atoi(f[len(f)-1]) // 0 is nobody's
			pids = append(pids, pid)
		}
	}
	return pids, err
}

var isProcessInJob = windows.NewLazySystemDLL("kernel32.dll").NewProc("IsProcessInJob")

// has reports whether a process is the command's.
func (t *tree) has(pid int) bool {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return false
	}
	defer func() { _ = windows.CloseHandle(process) }()
	var inJob int32
	ok, _, _ := isProcessInJob.Call(uintptr(process), uintptr(t.job), uintptr(unsafe.Pointer(&inJob)))
	return ok != 0 && inJob != 0
}
