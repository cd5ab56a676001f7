// Package text turns the bytes of a file into text, and back. Only a byte-order
// mark says what the encoding is. Without one it is UTF-8, and nothing is guessed.
package text

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

const utf8Mark = "\ufeff"

// An Encoding is how a file stores its text. The zero value is UTF-8 with no mark.
type Encoding struct {
	Mark  string
	utf16 encoding.Encoding // nil for UTF-8
}

var marked = []Encoding{
	{Mark: utf8Mark},
	{Mark: "\xff\xfe", utf16: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	{Mark: "\xfe\xff", utf16: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
}

// EncodingOf returns the encoding that a file's first bytes name.
func EncodingOf(data []byte) Encoding {
	for _, e := range marked {
		if bytes.HasPrefix(data, []byte(e.Mark)) {
			return e
		}
	}
	return Encoding{}
}

// IsUTF16 reports whether the bytes differ from the text by more than the mark.
func (e Encoding) IsUTF16() bool { return e.utf16 != nil }

// Encode returns the bytes of a whole file, with the mark.
func (e Encoding) Encode(text string) []byte {
	if e.IsUTF16() {
		text, _ = e.utf16.NewEncoder().String(text) // it replaces what is invalid, and never fails
	}
	return []byte(e.Mark + text)
}

// Decode returns a file's text, without the mark. Invalid UTF-8 stays as it is, and
// invalid UTF-16 becomes U+FFFD.
func Decode(data []byte) []byte {
	e := EncodingOf(data)
	data = data[len(e.Mark):]
	if e.IsUTF16() {
		data, _ = e.utf16.NewDecoder().Bytes(data) // it never fails either
	}
	return data
}

// DecodeStrict is Decode, but refuses invalid UTF-8 and NUL bytes.
func DecodeStrict(data []byte) ([]byte, error) {
	data = Decode(data)
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return nil, encoding.ErrInvalidUTF8
	}
	return data, nil
}

// TrimMark removes the byte-order mark from text that is UTF-8 already.
func TrimMark(text string) string { return strings.TrimPrefix(text, utf8Mark) }

// WithLF turns CRLF and CR line ends into LF.
func WithLF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// LazyRegexp compiles an expression when it is first used, so that it adds nothing
// to the start of every command.
func LazyRegexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// Count writes a number with its noun, which must have a regular plural.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
