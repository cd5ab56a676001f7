package sandbox

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
	"kernel.org/pub/linux/libs/security/libcap/psx"
)

// Versions of Landlock, by what they brought.
const (
	// minABI lets a file move between folders. Builds need that, and below it
	// go-landlock's best effort is to confine nothing.
	minABI      = 2
	truncateABI = 3 // Linux 6.2
	scopeABI    = 6 // Linux 6.12: signals and abstract sockets
	socketABI   = 9 // Linux 7.1: sockets with a path
)

// landlockABI is 0 without Landlock.
var landlockABI = sync.OnceValue(func() int {
	abi, err := ll.LandlockGetABIVersion()
	if err != nil {
		return 0
	}
	return abi
})

func probe() error {
	abi := landlockABI()
	if abi == 0 {
		return errors.New("commands cannot be confined, because Landlock is missing from this kernel or turned off")
	}
	if abi < minABI {
		return errors.New("commands cannot be confined, because that needs Linux 5.19 or later")
	}
	if abi < socketABI && auditArch[runtime.GOARCH] == 0 {
		return errors.New("commands cannot be confined, because on this processor that needs Linux 7.1 or later")
	}
	return nil
}

// kernelPlan is the part of a Plan that depends on what the kernel offers.
type kernelPlan struct {
	Landlock   int  // the version of Landlock to use
	OwnNetwork bool // commands get a network with nothing but a loopback
	Brokered   bool // Belay connects commands' sockets for them
	broker     *broker
}

func (p *kernelPlan) fit(offline bool) {
	p.Landlock = landlockABI()
	p.OwnNetwork = offline && canOwnNetwork()
	if p.Landlock < socketABI && canBroker() {
		p.Brokered, p.broker = true, &broker{}
	}
}

// Command returns argv as it is: the process that starts it is confined.
func (Plan) Command(argv []string) []string { return argv }

// Confine limits the calling process, and all that it starts, for good. The
// process must have been started by Start.
func (p Plan) Confine() error {
	if err := Available(); err != nil {
		return err
	}
	if p.OwnNetwork {
		if err := raiseLoopback(); err != nil {
			return fmt.Errorf("cannot set up the commands' own network: %w", err)
		}
	}
	if err := dropCapabilities(); err != nil {
		return fmt.Errorf("cannot give up root's powers: %w", err)
	}
	if err := p.landlockConfig().BestEffort().Restrict(p.landlockRules()...); err != nil {
		return err
	}
	return p.filterSockets()
}

// No rule allows a socket, so only those made inside the sandbox can be reached.
func (p Plan) landlockConfig() landlock.Config {
	config := landlock.Config{HandledAccessFS: landlock.V3.HandledAccessFS}
	if p.Landlock >= scopeABI {
		config.Scoped = ll.ScopeSignal | ll.ScopeAbstractUnixSocket
	}
	if p.Landlock >= socketABI {
		config.HandledAccessFS |= ll.AccessFSResolveUnix
	}
	return config
}

func (p Plan) landlockRules() []landlock.Rule {
	// Folders can be listed everywhere, hidden ones too. The right is inherited,
	// so the only other choice is that no folder above a hidden one can be.
	rules := []landlock.Rule{landlock.PathAccess(ll.AccessFSReadDir, "/")}
	for _, dir := range append([]string{"/"}, p.Readable...) {
		for _, path := range readable(dir, p.Hidden) {
			rules = append(rules, landlock.ROFiles(path).IgnoreIfMissing())
		}
	}
	for _, path := range p.Writable {
		if info, err := os.Lstat(path); err == nil && info.IsDir() {
			rules = append(rules, landlock.RWDirs(path).WithRefer())
		} else if err == nil && info.Mode()&os.ModeDevice != 0 {
			rules = append(rules, landlock.RWFiles(path))
		}
	}
	return rules
}

// readable covers all of dir but the hidden folders. Landlock only allows, so
// this names the siblings of each folder on the way down to a hidden one.
func readable(dir string, hidden []string) []string {
	var below []string
	prefix := strings.TrimSuffix(dir, "/") + "/"
	for _, path := range hidden {
		if path == dir {
			return nil
		}
		if strings.HasPrefix(path, prefix) {
			below = append(below, path)
		}
	}
	if len(below) == 0 {
		return []string{dir}
	}
	entries, _ := os.ReadDir(dir) // what cannot be listed stays unreadable
	var paths []string
	for _, entry := range entries {
		// A rule would follow a link, perhaps into a hidden folder. Links to
		// anywhere else work without one.
		if entry.Type()&os.ModeSymlink == 0 {
			paths = append(paths, readable(prefix+entry.Name(), below)...)
		}
	}
	return paths
}

// ordinaryCapabilities are those that builds run by root rely on.
const ordinaryCapabilities = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER |
	1<<unix.CAP_FSETID | 1<<unix.CAP_KILL | 1<<unix.CAP_SETGID | 1<<unix.CAP_SETUID |
	1<<unix.CAP_NET_BIND_SERVICE | 1<<unix.CAP_NET_RAW

// dropCapabilities gives up the rest, some of which reach past Landlock: with
// CAP_PERFMON or CAP_SYS_ADMIN a command reads the keys in Belay's environment.
// Landlock sets no_new_privs, so running a program does not bring them back.
func dropCapabilities() error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	held, err := capabilities()
	if err != nil {
		return err
	}
	ordinary := held[0].Permitted & ordinaryCapabilities
	kept := [2]unix.CapUserData{{Effective: ordinary, Permitted: ordinary}}
	if kept == held {
		return nil
	}
	// Capabilities belong to threads; psx makes the call on each of them.
	if _, _, errno := psx.Syscall3(unix.SYS_CAPSET, uintptr(unsafe.Pointer(&header)), uintptr(unsafe.Pointer(&kept)),
		0); errno != 0 {
		return errno
	}
	return nil
}
