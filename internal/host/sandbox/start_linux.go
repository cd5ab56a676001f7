package sandbox

import (
	"crypto/rand"
	"errors"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// Start starts the process that will call Confine. It may be given one extra file.
func (p kernelPlan) Start(cmd *exec.Cmd) error {
	if p.OwnNetwork {
		isolate(cmd.SysProcAttr)
	}
	if p.Brokered {
		line, err := p.broker.open()
		if err != nil {
			return err
		}
		defer line.Close()
		files := make([]*os.File, brokerFD-unix.Stderr)
		copy(files, cmd.ExtraFiles)
		files[len(files)-1] = line
		cmd.ExtraFiles = files
	}
	return cmd.Start()
}

// isolate asks for a new network. A process with several threads cannot enter one by itself.
func isolate(attr *syscall.SysProcAttr) {
	attr.Cloneflags |= unix.CLONE_NEWNET
	if uid, gid := os.Geteuid(), os.Getegid(); uid != 0 {
		attr.Cloneflags |= unix.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		attr.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN} // for the loopback; Confine drops it
	}
}

// What a system allows is tried in a child, under one of these names, since no setting tells.
const (
	networkTrial = "belay-network-trial"
	brokerTrial  = "belay-broker-trial"
)

func init() {
	trials := map[string]func() error{networkTrial: raiseLoopback, brokerTrial: connectToSelf}
	if len(os.Args) == 1 && trials[os.Args[0]] != nil {
		if trials[os.Args[0]]() != nil {
			os.Exit(1)
		}
		os.Exit(0)
	}
}

func (p kernelPlan) passes(trial string) bool {
	cmd := &exec.Cmd{Path: "/proc/self/exe", Args: []string{trial}, Dir: "/", SysProcAttr: &syscall.SysProcAttr{}}
	return p.Start(cmd) == nil && cmd.Wait() == nil
}

// canOwnNetwork is false in containers, which refuse the namespace, and where AppArmor
// grants it but refuses the loopback.
var canOwnNetwork = sync.OnceValue(func() bool { return kernelPlan{OwnNetwork: true}.passes(networkTrial) })

// canBroker is false where Belay may not look into its descendants, as in most containers
// and with Yama's ptrace_scope above 1, and where another program holds calls already.
var canBroker = sync.OnceValue(func() bool {
	held, err := capabilities()
	// Root's commands can become other users.
	if err != nil || os.Geteuid() == 0 && held[0].Effective&(1<<unix.CAP_SYS_PTRACE) == 0 {
		return false
	}
	return kernelPlan{Brokered: true, broker: &broker{}}.passes(brokerTrial)
})

func raiseLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request)
}

func connectToSelf() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if err := (Plan{kernelPlan: kernelPlan{Brokered: true}}).filterSockets(); err != nil {
		return err
	}
	server, serverErr := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	client, clientErr := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	address := &unix.SockaddrUnix{Name: "@belay-" + rand.Text()}
	return errors.Join(serverErr, clientErr,
		unix.Bind(server, address), unix.Listen(server, 1), unix.Connect(client, address))
}
