package testfiles

import (
	"bytes"
	"errors"
	"slices"

	"belay/internal/base/text"
)

var (
	// rustOpaque matches comments and literals, in which braces mean nothing.
	rustOpaque = text.LazyRegexp(
		`//.*|(?s:/\*.*?\*/|\br###".*?"###|\br##".*?"##|\bb?r#".*?"#|\bb?r".*?"|"(?:[^"\\]|\\.)*")|'(?:[^'\\]|\\.[^']*)'`,
	)
	// rustTest matches the attributes of an item that exists only for tests.
	rustTest = text.LazyRegexp(
		`(?:#\[[^\]]*\]\s*)*#\[\s*(?:cfg\(\s*(?:all\(\s*)?test\b|(?:\w+::)*(?:test|rstest|test_case)\b)[^\]]*\]`)

	errUnpaired = errors.New("the nested tests of the two versions cannot be paired")
)

// rustFile is a source file taken apart.
type rustFile struct {
	code   [][]byte // before, between and after the nested tests
	nested [][]byte // tests inside other items, where they must stay
	tests  []byte   // those at the top level
}

func parseRust(source []byte) (f rustFile) {
	masked := rustOpaque().ReplaceAllFunc(source, func(text []byte) []byte {
		return bytes.Repeat([]byte(" "), len(text))
	})
	var code []byte
	at, depth := 0, 0
	for {
		found := rustTest().FindIndex(masked[at:])
		if found == nil {
			f.code = append(f.code, bytes.TrimSpace(append(code, source[at:]...)))
			return f
		}
		from, to := at+found[0], itemEnd(masked, at+found[1])
		depth += bytes.Count(masked[at:from], []byte("{")) - bytes.Count(masked[at:from], []byte("}"))
		code = append(code, bytes.TrimRight(source[at:from], " \t\r\n")...)
		if depth == 0 {
			f.tests = append(append(f.tests, source[from:to]...), '\n')
			if rest := source[to:]; len(rest) > 0 && rest[0] != '\n' {
				code = append(code, '\n')
			}
		} else {
			f.code, f.nested, code = append(f.code, code), append(f.nested, source[from:to]), nil
		}
		at = to
	}
}

// itemEnd returns where the item that begins at from ends.
func itemEnd(masked []byte, from int) int {
	depth := 0
	for i := from; i < len(masked); i++ {
		switch c := masked[i]; c {
		case '{', '(', '[':
			depth++
		case '}', ')', ']':
			depth--
			if depth < 0 {
				return i
			} else if depth == 0 && c == '}' {
				return i + 1
			}
		case ';':
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(masked)
}

func composeRust(code, tests []byte) ([]byte, error) {
	into, from := parseRust(code), parseRust(tests)
	if code == nil || tests == nil {
		from.nested = make([][]byte, len(into.nested))
	}
	if len(into.nested) != len(from.nested) {
		return nil, errUnpaired
	}
	var parts [][]byte
	for i, test := range slices.Concat(from.nested, [][]byte{from.tests}) {
		parts = append(parts, into.code[i], test)
	}
	return bytes.Join(parts, []byte("\n")), nil
}
