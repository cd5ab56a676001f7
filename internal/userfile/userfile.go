// Package userfile reads the settings that people write for other programs,
// however their editors saved them.
package userfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"belay/internal/fault"
)

// Text returns a file as UTF-8 with plain line ends, or "" if there is none.
func Text(path string, maxBytes int64) (string, error) {
	// O_NONBLOCK keeps it from waiting for the other end of a named pipe.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return "", nil
	}
	if err != nil {
		return "", fault.New(fault.Invalid, "%s cannot be read: %w.", path, errors.Unwrap(err))
	}
	defer file.Close()
	switch info, err := file.Stat(); {
	case err != nil || !info.Mode().IsRegular():
		return "", fault.New(fault.Invalid, "%s is not a regular file.", path)
	case info.Size() > maxBytes:
		return "", fault.New(fault.Invalid, "%s is %d KiB; the limit is %d KiB.", path, (info.Size()-1)>>10+1, maxBytes>>10)
	}
	data, err := io.ReadAll(transform.NewReader(io.LimitReader(file, maxBytes), unicode.BOMOverride(encoding.UTF8Validator)))
	if err != nil || bytes.IndexByte(data, 0) >= 0 {
		return "", fault.New(fault.Invalid, "%s is not text that Belay can read. Save it as UTF-8.", path)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), nil
}

// JSON decodes a file that may have comments and trailing commas. A missing or
// blank one leaves into as it is.
func JSON(path string, maxBytes int64, into any) error {
	text, err := Text(path, maxBytes)
	if err != nil || strings.TrimSpace(text) == "" {
		return err
	}
	standard, err := hujson.Standardize([]byte(text + "\n"))
	if err != nil {
		return fault.New(fault.Invalid, "%s is not valid JSON: %s.", path, strings.TrimPrefix(err.Error(), "hujson: "))
	}
	err = json.Unmarshal(standard, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		line := 1 + bytes.Count(standard[:wrong.Offset], []byte("\n"))
		return fault.New(fault.Invalid, "%s, line %d: %s cannot be a JSON %s.", path, line, cmp.Or(wrong.Field, "the whole file"), wrong.Value)
	}
	return err
}
