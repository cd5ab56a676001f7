package sandbox

import (
	"encoding/binary"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// A listener is a local socket that accepts connections.
type listener struct {
	cookie uint64
	kind   int
	name   string
	file   fileID // zero if the name is abstract
}

type fileID struct{ inode, device uint32 }

// A socketTable asks the kernel about the local sockets of one network. The formats
// are those of sock_diag(7).
type socketTable struct {
	mu      sync.Mutex
	netlink int
	buffer  [32 << 10]byte // the most that the kernel sends at once
}

type tableRequest struct {
	Header           unix.NlMsghdr
	Family, Protocol uint8
	_                uint16
	States           uint32
	Inode, Show      uint32
	Cookie           uint64
}

const (
	listening          = 1 << 10 // TCP_LISTEN
	showName, showFile = 1, 2
	nameAttribute      = 0
	fileAttribute      = 1
	entrySize          = 16 // of unix_diag_msg, which the attributes follow
)

func (t *socketTable) listeners() ([]listener, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	request, err := binary.Append(nil, binary.NativeEndian, tableRequest{
		Header: unix.NlMsghdr{
			Len:  uint32(binary.Size(tableRequest{})),
			Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST | unix.NLM_F_DUMP,
		},
		Family: unix.AF_UNIX, States: listening, Show: showName | showFile,
	})
	if err != nil {
		return nil, err
	}
	if _, err := unix.Write(t.netlink, request); err != nil {
		return nil, err
	}
	var found []listener
	for {
		n, err := unix.Read(t.netlink, t.buffer[:])
		if err != nil {
			return nil, err
		}
		messages, err := syscall.ParseNetlinkMessage(t.buffer[:n])
		if err != nil {
			return nil, err
		}
		for _, message := range messages {
			if message.Header.Type != unix.SOCK_DIAG_BY_FAMILY { // the end, with zero or a negative errno
				return found, asError(unix.Errno(-binary.NativeEndian.Uint32(message.Data)))
			}
			found = append(found, parseListener(message.Data))
		}
	}
}

func parseListener(entry []byte) listener {
	order := binary.NativeEndian
	l := listener{kind: int(entry[1]), cookie: uint64(order.Uint32(entry[8:])) | uint64(order.Uint32(entry[12:]))<<32}
	for rest := entry[entrySize:]; len(rest) >= unix.SizeofNlAttr; {
		size := int(order.Uint16(rest))
		value := rest[unix.SizeofNlAttr:size]
		switch order.Uint16(rest[2:]) {
		case nameAttribute:
			l.name = string(value)
		case fileAttribute:
			l.file = fileID{inode: order.Uint32(value), device: order.Uint32(value[4:])}
		}
		padded := (size + unix.NLA_ALIGNTO - 1) &^ (unix.NLA_ALIGNTO - 1)
		rest = rest[min(padded, len(rest)):]
	}
	return l
}
