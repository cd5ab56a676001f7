package tool

import (
	"bytes"
	"encoding/binary"
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"

	"belay/internal/base/diff"
)

const (
	maxMatchBytes = 300
	// matchLead is how much of a long line is shown before its match.
	matchLead = 100
	// minNeedle is the length below which a needle is in too many lines to help.
	minNeedle = 3
)

// A matcher finds the lines that match a regular expression. Go's engine is
// far slower than a plain search, so it sees only the lines that hold a needle
// or, where there is no good needle, that pass a sieve.
type matcher struct {
	pattern *regexp.Regexp
	needles [][]byte // each match holds one of these; nil if there is no such set
	folded  bool     // the needles are for text in lower case
	sieve   *sieve
}

func newMatcher(pattern string) (matcher, error) {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return matcher{}, err
	}
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return matcher{}, err
	}
	m := matcher{pattern: compiled}
	literals := requiredLiterals(tree)
	if shortest(literals) < minNeedle {
		m.sieve, err = newSieve(tree)
		if m.sieve != nil || err != nil {
			return m, err
		}
	}
	m.folded = slices.ContainsFunc(literals, ignoresCase)
	for _, literal := range literals {
		m.needles = append(m.needles, m.fold([]byte(string(literal.Rune))))
	}
	if m.folded { // the long s and the Kelvin sign are cases of ASCII letters
		m.needles = append(m.needles, m.fold([]byte("\u017f")), m.fold([]byte("\u212a")))
	}
	return m, nil
}

func ignoresCase(re *syntax.Regexp) bool { return re.Flags&syntax.FoldCase != 0 }

// requiredLiterals returns literals of which every match of re holds one, or nil.
func requiredLiterals(re *syntax.Regexp) []*syntax.Regexp {
	var literals []*syntax.Regexp
	switch re.Op {
	case syntax.OpLiteral:
		// fold knows only ASCII, and U+FFFD stands for any invalid byte.
		if !slices.ContainsFunc(re.Rune, func(r rune) bool {
			return r == utf8.RuneError || ignoresCase(re) && r > unicode.MaxASCII
		}) {
			literals = append(literals, re)
		}
	case syntax.OpCapture, syntax.OpPlus:
		literals = requiredLiterals(re.Sub[0])
	case syntax.OpConcat:
		for _, part := range re.Sub {
			if candidate := requiredLiterals(part); shortest(candidate) > shortest(literals) {
				literals = candidate
			}
		}
	case syntax.OpAlternate:
		for _, choice := range re.Sub {
			required := requiredLiterals(choice)
			if required == nil {
				return nil
			}
			literals = append(literals, required...)
		}
	default:
	}
	return literals
}

func shortest(literals []*syntax.Regexp) int {
	if literals == nil {
		return 0
	}
	return len(slices.MinFunc(literals, func(a, b *syntax.Regexp) int { return len(a.Rune) - len(b.Rune) }).Rune)
}

// fold sets in each byte the bit that makes an ASCII letter small, if the needles
// call for it. That merges other pairs too, which the pattern then tells apart.
func (m matcher) fold(text []byte) []byte {
	if !m.folded {
		return text
	}
	lower := append(make([]byte, 0, len(text)+7), text...)
	for i := 0; i < len(text); i += 8 {
		word := lower[i : i+8]
		binary.NativeEndian.PutUint64(word, binary.NativeEndian.Uint64(word)|0x2020202020202020)
	}
	return lower
}

func (m matcher) mayMatch(folded []byte) bool {
	if m.sieve != nil {
		return m.sieve.passes(folded)
	}
	return m.needles == nil ||
		slices.ContainsFunc(m.needles, func(needle []byte) bool { return bytes.Contains(folded, needle) })
}

// lines yields the number of each line that matches.
func (m matcher) lines(text []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		folded := m.fold(text)
		if !m.mayMatch(folded) {
			return
		}
		number, end := 0, 0
		for line := range bytes.Lines(text) {
			number, end = number+1, end+len(line)
			if !m.mayMatch(folded[end-len(line) : end]) {
				continue
			}
			if m.pattern.Match(bytes.TrimRight(line, "\r\n")) && !yield(number) {
				return
			}
		}
	}
}

// excerpt cuts a long line down to the part around its first match.
func (m matcher) excerpt(line string) string {
	if len(line) > maxMatchBytes {
		match := m.pattern.FindStringIndex(line) // none, if it was in a secret
		if match != nil && match[0] > matchLead {
			line = "…" + line[runeStart(line, match[0]-matchLead):]
		}
	}
	return diff.ShowLine(line, maxMatchBytes)
}
