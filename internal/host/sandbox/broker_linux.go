package sandbox

import (
	"context"
	"errors"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"belay/internal/base/diag"
)

// A broker connects sockets for confined commands, on kernels whose Landlock cannot
// tell a command's own local sockets from the desktop's. It runs in Belay, and serves
// all the commands of one plan, so that each can reach the others' servers.
//
// Seccomp holds each listen and connect until the broker answers. Letting a connect go
// on would be unsafe, since another thread could change the socket or the address once
// they were judged. So the broker takes copies of both, and makes the call itself.
// That includes TCP: a filter cannot see what kind of socket a call is about.
type broker struct {
	own sync.Map // the cookies of the local sockets on which commands have listened
}

// brokerFD is where a process that is to be confined finds its line to the broker.
const brokerFD = 4

// heldCall is the kernel's seccomp_notif, and callAnswer its seccomp_notif_resp.
type (
	heldCall struct {
		id     uint64
		thread uint32
		_      uint32
		number int32
		_      uint32
		_      uint64
		args   [6]uint64
	}
	callAnswer struct {
		id    uint64
		_     int64
		errno int32 // negative
		flags uint32
	}
)

// open returns a line on which one process can call handOver. The caller closes it.
func (b *broker) open() (*os.File, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("socketpair", err)
	}
	go func() {
		defer diag.Recover(context.Background())
		if fds := receiveDescriptors(ends[0]); len(fds) == 2 { // else the process has failed, and says why
			b.serve(fds[0], &socketTable{netlink: fds[1]})
		}
	}()
	return os.NewFile(uintptr(ends[1]), "broker"), nil
}

// handOver gives the broker the filter's held calls, and a view of the sockets in this
// process's network. It keeps neither, or a command could answer its own calls.
func handOver(calls int) error {
	defer unix.Close(brokerFD)
	defer unix.Close(calls)
	netlink, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return err
	}
	defer unix.Close(netlink)
	return unix.Sendmsg(brokerFD, []byte{0}, unix.UnixRights(calls, netlink), nil, 0)
}

// receiveDescriptors reads one message from line, and closes it.
func receiveDescriptors(line int) []int {
	defer unix.Close(line)
	control := make([]byte, unix.CmsgSpace(2*4))
	_, n, _, _, err := unix.Recvmsg(line, make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	if err != nil {
		return nil
	}
	messages, err := unix.ParseSocketControlMessage(control[:n])
	if err != nil || len(messages) != 1 {
		return nil
	}
	fds, _ := unix.ParseUnixRights(&messages[0])
	return fds
}

// serve answers calls until no process is left under the filter.
func (b *broker) serve(calls int, table *socketTable) {
	defer unix.Close(calls)
	defer unix.Close(table.netlink)
	var answering sync.WaitGroup
	defer answering.Wait()
	for {
		watched := []unix.PollFd{{Fd: int32(calls), Events: unix.POLLIN}}
		_, err := unix.Poll(watched, -1)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil || watched[0].Revents&unix.POLLHUP != 0 {
			return
		}
		call := new(heldCall)
		if ioctl(calls, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(call)) != nil {
			continue // a signal took the call back
		}
		answering.Go(func() { // a connect may wait for long
			defer diag.Recover(context.Background())
			answer := callAnswer{id: call.id, errno: -int32(unix.EIO)}
			// This fails only if the caller has been killed.
			defer func() { _ = ioctl(calls, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&answer)) }()
			answer = b.answer(calls, call, table)
		})
	}
}

func (b *broker) answer(calls int, call *heldCall, table *socketTable) callAnswer {
	c, err := openCaller(calls, call)
	if err == nil {
		defer c.close()
	}
	if call.number == unix.SYS_LISTEN {
		if err == nil && c.family == unix.AF_UNIX {
			b.own.Store(c.cookie, true)
		}
		return callAnswer{id: call.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
	}
	if err == nil {
		err = b.connect(c, table)
	}
	errno, isErrno := errors.AsType[unix.Errno](err)
	if err != nil && !isErrno {
		errno = unix.EIO
	}
	return callAnswer{id: call.id, errno: -int32(errno)}
}

func (b *broker) connect(c *caller, table *socketTable) error {
	if c.family != unix.AF_UNIX {
		return c.connect(c.address)
	}
	name, err := localName(c.address)
	if err != nil {
		return err
	}
	if name[0] == 0 { // abstract, where each type of socket has names of its own
		err := b.checkOwn(table, func(l listener) bool { return l.name == name && l.kind == c.kind })
		if err != nil {
			return err
		}
		return c.connect(c.address)
	}
	// From here on only the descriptor is used, so it is no use to swap a link.
	file, err := c.openPath(name)
	if err != nil {
		return err
	}
	defer unix.Close(file)
	id, err := c.identify(file)
	if err != nil {
		return err
	}
	if err := b.checkOwn(table, func(l listener) bool { return l.file == id }); err != nil {
		return err
	}
	return c.connect(addressOf(file))
}

// checkOwn returns nil if there is a matching listener, and none but commands' own.
// With none the error is the kernel's, by which programs tell a stale socket.
func (b *broker) checkOwn(table *socketTable, matches func(listener) bool) error {
	listeners, err := table.listeners()
	if err != nil {
		return err
	}
	err = unix.ECONNREFUSED
	for _, l := range listeners {
		if !matches(l) {
			continue
		}
		if _, own := b.own.Load(l.cookie); !own {
			return unix.EACCES
		}
		err = nil
	}
	return err
}

func ioctl(fd int, request uintptr, argument unsafe.Pointer) error {
	for {
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(argument))
		if errno != unix.EINTR {
			return asError(errno)
		}
	}
}

func asError(errno unix.Errno) error {
	if errno == 0 {
		return nil
	}
	return errno
}
