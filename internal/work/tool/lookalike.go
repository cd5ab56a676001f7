package tool

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"belay/internal/base/diff"
)

// lookalikes lists the characters that pass for others. Spaces and invisible ones
// are known by their class.
var lookalikes = []struct{ name, odd, plain string }{
	{"a curly quote", "\u2018\u2019\u201a\u201b\u2032\u02bc\u201c\u201d\u201e\u201f\u2033", `''''''"""""`},
	{"a dash", "\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-------"},
	{"a Cyrillic letter", "\u0430\u0441\u0435\u043e\u0440\u0445\u0443\u0456", "aceopxyi"},
	{"a Cyrillic letter", "\u0410\u0412\u0421\u0415\u041d\u041a\u041c\u041e\u0420\u0422\u0425", "ABCEHKMOPTX"},
	{"a Greek letter", "\u03bf\u0391\u0392\u0395\u0397\u0399\u039a\u039c\u039d\u039f\u03a1\u03a4", "oABEHIKMNOPT"},
	{"a micro sign", "\u00b5", "\u03bc"},
}

func isInvisible(r rune) bool { return unicode.In(r, unicode.Cf, unicode.Variation_Selector) }

// passesFor returns the character that r looks like, or -1 if it is invisible, and
// what kind r is. The kind is "" if r looks only like itself.
func passesFor(r rune) (plain rune, kind string) {
	switch {
	case r < utf8.RuneSelf:
		return r, ""
	case r == '\u00a0', r == '\u202f':
		return ' ', "a no-break space"
	case unicode.Is(unicode.Zs, r):
		return ' ', "a special space"
	case isInvisible(r):
		return -1, "an invisible character"
	case unicode.Is(unicode.Mn, r):
		return r, "a combining mark"
	}
	for _, group := range lookalikes {
		if before, _, found := strings.Cut(group.odd, string(r)); found {
			return []rune(group.plain)[utf8.RuneCountInString(before)], group.name
		}
	}
	return r, ""
}

// glyphs yields each character with the marks and invisible characters that follow
// it, and its offset.
func glyphs(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		start := 0
		for i, r := range text {
			joins := r >= utf8.RuneSelf && (unicode.Is(unicode.Mn, r) || isInvisible(r))
			if i > 0 && !joins {
				if !yield(start, text[start:i]) {
					return
				}
				start = i
			}
		}
		if text != "" {
			yield(start, text[start:])
		}
	}
}

// looks returns the same for two glyphs that look the same.
func looks(glyph string) string {
	if len(glyph) == 1 {
		return glyph
	}
	return strings.Map(func(r rune) rune {
		plain, _ := passesFor(r)
		return plain
	}, norm.NFD.String(glyph))
}

func appearance(text string) string {
	var out strings.Builder
	for _, glyph := range glyphs(text) {
		out.WriteString(looks(glyph))
	}
	return out.String()
}

// A stretch is a part of a text, by its offsets.
type stretch struct{ start, end int }

// findAlike returns the first few parts of text that look like wanted.
func findAlike(text, wanted string) (found []stretch) {
	shown, sought := appearance(text), appearance(wanted)
	if sought == "" {
		return nil
	}
	var open []stretch // each has its start in text, and its end in shown
	at := 0
	for offset, glyph := range glyphs(text) {
		look := looks(glyph)
		if look != "" && strings.HasPrefix(shown[at:], sought) {
			open = append(open, stretch{offset, at + len(sought)})
		}
		at += len(look)
		for ; len(open) > 0 && open[0].end <= at; open = open[1:] {
			if open[0].end == at {
				found = append(found, stretch{open[0].start, offset + len(strings.TrimRightFunc(glyph, isFormat))})
			}
		}
		if len(found) > maxPlacesNamed {
			break
		}
	}
	return found
}

func isFormat(r rune) bool { return unicode.Is(unicode.Cf, r) }

// words splits a text into words, and the single glyphs between them.
func words(text string) (all []string) {
	start, inWord := 0, false
	for offset, glyph := range glyphs(text) {
		first, _ := utf8.DecodeRuneInString(looks(glyph))
		isLetter := unicode.IsLetter(first) || unicode.IsDigit(first)
		if offset > 0 && (!isLetter || !inWord) {
			all, start = append(all, text[start:offset]), offset
		}
		inWord = isLetter
	}
	return append(all, text[start:])
}

// respell makes the change from old to changed in actual, which looks like old. What
// the change leaves alone stays as actual has it. It fails if that is too much work.
func respell(actual, old, changed string) (_ string, ok bool) {
	const maxPairs = 4 << 20
	have, from, to := words(actual), words(strings.TrimLeftFunc(old, isInvisible)), words(changed)
	head, tail := diff.SharedEnds(from, to)
	if len(have) != len(from) || (len(from)-head-tail)*(len(to)-head-tail) > maxPairs {
		return "", false
	}
	out := slices.Clone(to)
	copy(out, have[:head])
	copy(out[len(out)-tail:], have[len(have)-tail:])
	for i, j := range commonWords(from[head:len(from)-tail], to[head:len(to)-tail]) {
		out[head+j] = have[head+i]
	}
	return strings.Join(out, ""), true
}

// commonWords yields the positions in a and in b of a longest common subsequence.
func commonWords(a, b []string) iter.Seq2[int, int] {
	longest := make([][]int32, len(a)+1) // of a[i:] and b[j:]
	longest[len(a)] = make([]int32, len(b)+1)
	for i := len(a) - 1; i >= 0; i-- {
		longest[i] = make([]int32, len(b)+1)
		for j := len(b) - 1; j >= 0; j-- {
			if a[i] == b[j] {
				longest[i][j] = longest[i+1][j+1] + 1
			} else {
				longest[i][j] = max(longest[i+1][j], longest[i][j+1])
			}
		}
	}
	return func(yield func(int, int) bool) {
		for i, j := 0, 0; i < len(a) && j < len(b); {
			switch {
			case a[i] == b[j]:
				if !yield(i, j) {
					return
				}
				i, j = i+1, j+1
			case longest[i+1][j] >= longest[i][j+1]:
				i++
			default:
				j++
			}
		}
	}
}

// unlike names the characters that one of two texts has and the other lacks, among
// those that pass for others. It returns "" if there are none.
func unlike(file, old string) string {
	var sentences []string
	if names := oddOnlyIn(file, old); names != "" {
		sentences = append(sentences, "The file has "+names+", which old lacks.")
	}
	if names := oddOnlyIn(old, file); names != "" {
		sentences = append(sentences, "old has "+names+", which the file lacks there.")
	}
	return strings.Join(sentences, " ")
}

func oddOnlyIn(text, other string) string {
	const most = 5
	var names []string
	seen := map[rune]bool{}
	for _, r := range text {
		_, kind := passesFor(r)
		if kind != "" && !seen[r] && strings.Count(text, string(r)) > strings.Count(other, string(r)) {
			names = append(names, fmt.Sprintf("%s (%U)", kind, r))
		}
		seen[r] = true
	}
	return strings.Join(names[:min(len(names), most)], " and ")
}
