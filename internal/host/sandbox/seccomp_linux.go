package sandbox

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// auditArch holds the processors that the filter suits: little-endian, and
// without socketcall, whose arguments a filter cannot see.
var auditArch = map[string]uint32{
	"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64,
	"riscv64": unix.AUDIT_ARCH_RISCV64, "loong64": unix.AUDIT_ARCH_LOONGARCH64,
}

// Offsets in the kernel's seccomp_data.
const (
	callOffset     = 0
	archOffset     = 4
	firstArgument  = 16 // its low half
	secondArgument = 24
)

const (
	x32Calls       = 0x40000000 // numbers from here on are another ABI's
	socketTypeMask = 0xf

	permit  = unix.SECCOMP_RET_ALLOW
	refuse  = unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)
	missing = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
	ignore  = unix.SECCOMP_RET_ERRNO // succeed, and do nothing
	hold    = unix.SECCOMP_RET_USER_NOTIF
)

// filterSockets refuses to make the sockets that Landlock cannot keep in, or
// leaves their connections to the broker. It relies on no_new_privs, which Landlock has set.
func (p Plan) filterSockets() error {
	if p.Landlock >= socketABI && !p.Offline {
		return nil
	}
	if auditArch[runtime.GOARCH] == 0 {
		return errors.New("the network cannot be switched off on this processor")
	}
	filter := p.socketFilter()
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	// The second flag makes a thread that cannot be limited an error like any other.
	flags := uintptr(unix.SECCOMP_FILTER_FLAG_TSYNC | unix.SECCOMP_FILTER_FLAG_TSYNC_ESRCH)
	if p.Brokered {
		// A signal must not restart a connect that the broker is making.
		flags |= unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	}
	calls, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags,
		uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return fmt.Errorf("cannot limit sockets: %w", errno)
	}
	if p.Brokered {
		return handOver(int(calls))
	}
	return nil
}

type instructions = []unix.SockFilter

func (p Plan) socketFilter() instructions {
	return slices.Concat(
		// Another ABI has other numbers for the same calls.
		load(archOffset),
		unless(auditArch[runtime.GOARCH], end(unix.SECCOMP_RET_KILL_PROCESS)),
		load(callOffset),
		jump(unix.BPF_JGE, x32Calls, 0, 1),
		end(missing),
		// A ring makes sockets without a system call. Its users fall back.
		when(unix.SYS_IO_URING_SETUP, end(missing)),
		when(unix.SYS_SOCKET, p.familyFilter()),
		when(
			unix.SYS_SOCKETPAIR,
			slices.Concat(load(firstArgument), unless(unix.AF_UNIX, end(refuse)), p.typeFilter()),
		),
		p.brokerFilter(),
		end(permit),
	)
}

func (p Plan) familyFilter() instructions {
	local, internet, others := p.typeFilter(), uint32(permit), uint32(permit)
	if p.Landlock < socketABI && !p.Brokered {
		local = end(refuse)
	}
	if p.Offline {
		others = refuse // some, such as vsock, ignore network namespaces
	}
	if p.Offline && !p.OwnNetwork {
		internet = refuse
	}
	return slices.Concat(load(firstArgument),
		when(unix.AF_UNIX, local), when(unix.AF_INET, end(internet)), when(unix.AF_INET6, end(internet)),
		when(unix.AF_NETLINK, end(permit)), end(others))
}

// typeFilter may refuse local datagram sockets, which send to any path without connecting.
func (p Plan) typeFilter() instructions {
	datagrams := uint32(permit)
	if p.Landlock < socketABI {
		datagrams = refuse
	}
	return slices.Concat(
		load(secondArgument), instructions{{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: socketTypeMask}},
		when(unix.SOCK_STREAM, end(permit)), when(unix.SOCK_SEQPACKET, end(permit)), end(datagrams))
}

func (p Plan) brokerFilter() instructions {
	if !p.Brokered {
		return nil
	}
	return slices.Concat(
		when(unix.SYS_CONNECT, end(hold)), when(unix.SYS_LISTEN, end(hold)),
		// Once Belay is gone, a command that held calls itself would be asked in its place.
		when(unix.SYS_SECCOMP, slices.Concat(load(secondArgument),
			jump(unix.BPF_JSET, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, 0, 1), end(refuse), end(permit))),
		// A program that shut out debuggers would shut out the broker, and lose TCP too.
		when(unix.SYS_PRCTL, slices.Concat(load(firstArgument), unless(unix.PR_SET_DUMPABLE, end(permit)),
			load(secondArgument), when(0, end(ignore)), end(permit))),
	)
}

func load(offset uint32) instructions {
	return instructions{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}

func end(action uint32) instructions {
	return instructions{{Code: unix.BPF_RET | unix.BPF_K, K: action}}
}

func jump(test uint16, value uint32, ifTrue, ifFalse int) instructions {
	return instructions{{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: uint8(ifTrue), Jf: uint8(ifFalse)}}
}

// when runs body, which must end the filter, if value was loaded.
func when(value uint32, body instructions) instructions {
	return append(jump(unix.BPF_JEQ, value, 0, len(body)), body...)
}

func unless(value uint32, body instructions) instructions {
	return append(jump(unix.BPF_JEQ, value, len(body), 0), body...)
}
