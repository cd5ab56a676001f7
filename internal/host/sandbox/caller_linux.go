package sandbox

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A caller is a confined thread that waits in listen or connect, with the broker's own
// copies of what it passed.
type caller struct {
	proc     string // its folder in /proc
	uid, gid int

	socket       int
	family, kind int
	cookie       uint64 // the kernel gives no other socket the same
	address      []byte // for connect
}

// maxAddress is the size of sockaddr_storage.
const maxAddress = 128

func openCaller(calls int, call *heldCall) (*caller, error) {
	c := &caller{proc: fmt.Sprint("/proc/", call.thread)}
	pid, err := c.readStatus()
	if err != nil {
		return nil, err
	}
	process, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(process)
	if call.number == unix.SYS_CONNECT {
		c.address, err = readAddress(int(call.thread), uintptr(call.args[1]), uint32(call.args[2]))
		if err != nil {
			return nil, err
		}
	}
	// Had the caller died meanwhile, its id might by now be another program's.
	if err := ioctl(calls, unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&call.id)); err != nil {
		return nil, err
	}
	c.socket, err = unix.PidfdGetfd(process, int(int32(call.args[0])), 0)
	if err != nil {
		return nil, err
	}
	var failures [3]error
	c.family, failures[0] = unix.GetsockoptInt(c.socket, unix.SOL_SOCKET, unix.SO_DOMAIN)
	c.kind, failures[1] = unix.GetsockoptInt(c.socket, unix.SOL_SOCKET, unix.SO_TYPE)
	c.cookie, failures[2] = unix.GetsockoptUint64(c.socket, unix.SOL_SOCKET, unix.SO_COOKIE)
	if err := errors.Join(failures[:]...); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *caller) close() { _ = unix.Close(c.socket) }

// readStatus notes whom the caller acts as, and returns the id of its process.
func (c *caller) readStatus() (pid int, err error) {
	status, err := os.ReadFile(c.proc + "/status")
	if err != nil {
		return 0, err
	}
	scan := func(field string, values ...any) error {
		_, rest, _ := strings.Cut(string(status), "\n"+field+":")
		_, err := fmt.Sscan(rest, values...)
		return err
	}
	var realID int
	err = errors.Join(scan("Tgid", &pid), scan("Uid", &realID, &c.uid), scan("Gid", &realID, &c.gid))
	return pid, err
}

func readAddress(thread int, at uintptr, size uint32) ([]byte, error) {
	if size == 0 || size > maxAddress {
		return nil, unix.EINVAL
	}
	address := make([]byte, size)
	into := unix.Iovec{Base: &address[0]}
	into.SetLen(len(address))
	n, err := unix.ProcessVMReadv(thread, []unix.Iovec{into}, []unix.RemoteIovec{{Base: at, Len: len(address)}}, 0)
	if err == nil && n < len(address) {
		err = unix.EFAULT
	}
	return address, err
}

// localName returns the path in a sockaddr_un, or its abstract name with the leading zero.
func localName(address []byte) (string, error) {
	if len(address) <= 2 || len(address) > unix.SizeofSockaddrUnix ||
		binary.NativeEndian.Uint16(address) != unix.AF_UNIX {
		return "", unix.EINVAL
	}
	name := string(address[2:])
	if name[0] != 0 {
		name, _, _ = strings.Cut(name, "\x00")
	}
	return name, nil
}

// addressOf returns a sockaddr_un that leads to an open file.
func addressOf(file int) []byte {
	return fmt.Appendf(binary.NativeEndian.AppendUint16(nil, unix.AF_UNIX), "/proc/self/fd/%d", file)
}

// openPath finds a file as the caller would, without opening it for reading or writing.
func (c *caller) openPath(path string) (int, error) {
	// Programs get round the limit on a socket's path with /proc/self/fd.
	if rest, ok := strings.CutPrefix(path, "/proc/self/"); ok {
		path = rest
	} else if strings.HasPrefix(path, "/") {
		path = "root" + path
	} else {
		path = "cwd/" + path
	}
	return unix.Open(c.proc+"/"+path, unix.O_PATH|unix.O_CLOEXEC, 0)
}

// identify names a file as the table of sockets does. That has the device of its mount,
// which on Btrfs and overlays is not the one that stat gives.
func (c *caller) identify(file int) (fileID, error) {
	var info unix.Statx_t
	if err := unix.Statx(file, "", unix.AT_EMPTY_PATH, unix.STATX_INO|unix.STATX_MNT_ID, &info); err != nil {
		return fileID{}, err
	}
	mounts, err := os.ReadFile(c.proc + "/mountinfo")
	if err != nil {
		return fileID{}, err
	}
	_, line, _ := strings.Cut("\n"+string(mounts), fmt.Sprintf("\n%d ", info.Mnt_id))
	var parent, major, minor uint32
	if _, err := fmt.Sscanf(line, "%d %d:%d", &parent, &major, &minor); err != nil {
		return fileID{}, unix.EACCES // it is on no mount of the caller's
	}
	const minorBits = 20
	return fileID{inode: uint32(info.Ino), device: major<<minorBits | minor}, nil
}

// connect connects the caller's socket. Where Belay is root, the server sees the user
// that the caller has become, as PostgreSQL's peer logins need.
func (c *caller) connect(address []byte) error {
	if os.Geteuid() != 0 {
		return rawConnect(c.socket, address)
	}
	// These calls change one thread. If it cannot be changed back it stays locked, and
	// so ends with its goroutine.
	runtime.LockOSThread()
	gid := os.Getegid()
	held, err := capabilities()
	if err != nil {
		return err
	}
	lesser := held
	lesser[0].Effective, lesser[1].Effective = held[0].Effective&ordinaryCapabilities, 0
	err = errors.Join(setCapabilities(lesser), actAs(c.uid, c.gid))
	if err == nil {
		err = rawConnect(c.socket, address)
	}
	if errors.Join(actAs(0, gid), setCapabilities(held)) == nil {
		runtime.UnlockOSThread()
	}
	return err
}

func rawConnect(socket int, address []byte) error {
	for {
		_, _, errno := unix.Syscall(unix.SYS_CONNECT, uintptr(socket), uintptr(unsafe.Pointer(&address[0])),
			uintptr(len(address)))
		if errno != unix.EINTR {
			return asError(errno)
		}
	}
}

// actAs sets this thread's effective ids.
func actAs(uid, gid int) error {
	const unchanged = ^uintptr(0)
	_, _, groupErrno := unix.RawSyscall(unix.SYS_SETRESGID, unchanged, uintptr(gid), unchanged)
	_, _, userErrno := unix.RawSyscall(unix.SYS_SETRESUID, unchanged, uintptr(uid), unchanged)
	return errors.Join(asError(groupErrno), asError(userErrno))
}

func capabilities() (held [2]unix.CapUserData, err error) {
	err = unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &held[0])
	return held, err
}

func setCapabilities(set [2]unix.CapUserData) error {
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &set[0])
}
