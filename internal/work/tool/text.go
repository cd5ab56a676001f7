package tool

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"unicode/utf8"

	"belay/internal/base/text"
	"belay/internal/host/workspace"
)

// A format is how a file stores its text. The zero value is plain UTF-8.
type format struct {
	text.Encoding
	unknown bool // it is not UTF-8, and has no mark to say what it is
}

// decode returns a file's text, or false if it is binary. Encoding that text
// gives back exactly the same bytes; to that end, bytes that fit no known
// encoding stay in it as they are.
func decode(content []byte) (decoded []byte, f format, ok bool) {
	if isBinary(content) {
		return nil, format{}, false
	}
	f.Encoding = text.EncodingOf(content)
	f.unknown = f.Mark == "" && !utf8.Valid(content)
	decoded = text.Decode(content)
	if f.IsUTF16() && !bytes.Equal(f.Encode(string(decoded)), content) {
		return content, format{}, false
	}
	return decoded, f, true
}

// isBinary judges as Git does, by a zero byte near the start, but knows UTF-16.
func isBinary(content []byte) bool {
	return !text.EncodingOf(content).IsUTF16() && bytes.IndexByte(content[:min(len(content), 8000)], 0) >= 0
}

// admit refuses text that could be put in the file only by guessing its encoding.
func (f format) admit(path workspace.Path, text string) error {
	if !f.unknown || !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return nil
	}
	return fmt.Errorf("%s is not UTF-8, and nothing in it names its encoding, so only ASCII can be matched or "+
		"written there. Keep to ASCII, or ask the user for the encoding and convert the file with iconv", path)
}

func hash(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// withLF turns CRLF line ends into LF.
func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// runeStart moves i back to the start of the character that it falls in.
func runeStart(text string, i int) int {
	for limit := max(0, i-utf8.UTFMax); i > limit && !utf8.RuneStart(text[i]); {
		i--
	}
	return i
}
