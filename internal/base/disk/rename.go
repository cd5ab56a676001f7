package disk

import (
	"errors"
	"runtime"
	"syscall"
	"time"
)

// Rename calls rename, which is os.Rename or a Root's. On Windows it keeps trying for
// two seconds while a scanner, an indexer or an editor has one of the files open.
func Rename(rename func(from, to string) error, from, to string) error {
	if runtime.GOOS != "windows" {
		return rename(from, to)
	}
	return whileHeld(func() error { return rename(from, to) }, time.Sleep)
}

// What Windows says of a file that another program has open.
const (
	accessDenied     syscall.Errno = 5
	sharingViolation syscall.Errno = 32
	lockViolation    syscall.Errno = 33
)

func whileHeld(try func() error, wait func(time.Duration)) error {
	for pause := time.Millisecond; ; pause *= 2 {
		err := try()
		held := errors.Is(err, accessDenied) || errors.Is(err, sharingViolation) || errors.Is(err, lockViolation)
		if !held || pause > 1500*time.Millisecond {
			return err
		}
		wait(pause)
	}
}
