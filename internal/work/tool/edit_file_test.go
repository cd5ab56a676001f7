package tool

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestAnEditChangesOnlyTheBytesItNames(t *testing.T) {
	for name, c := range map[string]struct{ before, old, new, want string }{
		"CRLF":              {"a\r\nb\r\n", "a", "x\ny", "x\r\ny\r\nb\r\n"},
		"BOM":               {"\uFEFFa\r\nb\r\n", "a", "x\ny", "\uFEFFx\r\ny\r\nb\r\n"},
		"mixed, LF line":    {"a\nb\r\n", "a", "x\ny", "x\ny\nb\r\n"},
		"mixed, CRLF line":  {"a\nb\r\nc\n", "b\n", "b\nx\n", "a\nb\r\nx\r\nc\n"},
		"mixed, across":     {"a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "A\nb\nc\nD", "A\r\nb\nc\r\nD\n"},
		"CRLF in arguments": {"a\nb\n", "a\r\nb", "a\r\nc", "a\nc\n"},
		"no final line end": {"a\r\nb", "b", "b\nc", "a\r\nb\r\nc"},
		"a line removed":    {"a\r\nb\r\nc\r\n", "\nb", "", "a\r\nc\r\n"},
		"UTF-16":            {"\xfe\xff\x00a\x00\r\x00\n", "a", "é\n", "\xfe\xff\x00\xe9\x00\r\x00\n\x00\r\x00\n"},
		"Windows-1252":      {"caf\xe9 \x93\n", "caf", "th", "th\xe9 \x93\n"},
		"Shift JIS":         {"\x82\xa0\x81\x40 a\n", " a", " b", "\x82\xa0\x81\x40 b\n"},
		"damaged UTF-8":     {"é \xff a\n", "a", "b", "é \xff b\n"},
	} {
		b := newBench(t, files{"f": c.before})
		receipt := b.call("edit_file", args{"path": "f", "old": c.old, "new": c.new})
		assert.Equal(t, c.want, b.get("f"), name)
		assert.Equal(t, hash([]byte(c.want)), receipt.Hash, name)
	}
}

func TestDecodingLosesNoByte(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bom := rapid.SampledFrom([]string{"", "\uFEFF", "\xff\xfe", "\xfe\xff"}).Draw(t, "bom")
		content := append([]byte(bom), rapid.SliceOf(rapid.Byte()).Draw(t, "body")...)
		if text, f, ok := decode(content); ok {
			again := f.Encode(string(text))
			require.Equal(t, string(content), string(again))
		}
	})
}

func TestAnEditMeansTheSameWhateverTheLineEnds(t *testing.T) {
	text := rapid.StringMatching(`(a|b|\n|\r\n){1,12}`)
	rapid.Check(t, func(t *rapid.T) {
		prefix, target, suffix := text.Draw(t, "prefix"), text.Draw(t, "target"), text.Draw(t, "suffix")
		replacement := withLF(text.Draw(t, "replacement"))
		got := newDocument(prefix+target+suffix).replace([]int{len(withLF(prefix))}, withLF(target), replacement)
		require.Equal(t, withLF(prefix+replacement+suffix), withLF(got))
		require.True(t, strings.HasPrefix(got, prefix) && strings.HasSuffix(got, suffix))
	})
}

func TestAnAmbiguousEditIsRefusedUnlessItIsForAll(t *testing.T) {
	b := newBench(t, files{"f": "x\r\ny\r\nx\r\n", "overlap": "}\n}\n}\n"})
	edit := args{"path": "f", "old": "x", "new": "z"}
	assert.Contains(t, b.failure("edit_file", edit), "at lines 1, 3.")
	assert.Contains(t, b.failure("edit_file", args{"path": "overlap", "old": "}\n}", "new": ""}), "at lines 1, 2.")

	edit["all"] = true
	assert.Equal(t, "Edited f: 2 replacements, at lines 1, 3.", b.call("edit_file", edit).Output)
	assert.Equal(t, "z\r\ny\r\nz\r\n", b.get("f"))
}

func TestAFailedEditShowsTheNearestText(t *testing.T) {
	filler := strings.Repeat("// nothing of note\n", 20)
	b := newBench(t, files{"f": filler + "\tif year < 100 {\n\t\tyear += 1900\n" + filler})
	message := b.failure("edit_file", args{"path": "f", "old": "  if year < 99 {\n    year += 1900", "new": ""})
	assert.Contains(t, message, "\n20\t// nothing of note\n21\t\tif year < 100 {\n22\t\t\tyear += 1900\n23\t")
	assert.Contains(t, b.failure("edit_file", args{"path": "f", "old": "zzzz", "new": ""}), "Nothing in it is close")
}

func TestAnEditThatWouldDamageAFileIsRefused(t *testing.T) {
	b := newBench(t, files{"binary": "a\x00"})
	assert.Contains(t, b.failure("edit_file", args{"path": "binary", "old": "a", "new": "b"}), "binary")
}

func TestOnlyASCIIGoesIntoAFileWhoseEncodingIsUnknown(t *testing.T) {
	for name, before := range map[string]string{
		"GBK": "a \xd6\xd0\xce\xc4", "GBK that is partly UTF-8": "a \xc4\xbf\xd6\xd0", "Windows-1252": "a caf\xe9",
	} {
		b := newBench(t, files{"f": before})
		for _, text := range []string{"語", "é"} {
			assert.Contains(t, b.failure("edit_file", args{"path": "f", "old": "a ", "new": text}), "not UTF-8", name)
			assert.Contains(t, b.failure("edit_file", args{"path": "f", "old": text, "new": "b"}), "not UTF-8", name)
			assert.Contains(t, b.failure("write_file", args{"path": "f", "content": text}), "not UTF-8", name)
		}
		assert.Equal(t, before, b.get("f"), name)
	}
}

func TestAChangePastTheLimitsIsRefusedBeforeItIsWorkedOut(t *testing.T) {
	short := strings.Repeat("a", 10_000)
	b := newBench(t, files{
		"short": short, "long": strings.Repeat("\n", maxRevisedLines) + "a",
		"dense": strings.Repeat("a", maxReplacements+1),
	})
	assert.Contains(t, b.failure("edit_file", args{"path": "dense", "old": "a", "new": "b", "all": true}),
		"more than 1000000 places")
	assert.Contains(t,
		b.failure("edit_file", args{
			"path": "short", "old": "a", "new": strings.Repeat("b", 1<<20), "all": true,
		}), "past the limit")
	assert.Contains(t, b.failure("edit_file", args{"path": "long", "old": "a", "new": "b"}), "past the limit")
	assert.Contains(t, b.failure("write_file", args{"path": "long", "content": "b"}), "past the limit")
	assert.Equal(t, short, b.get("short"))
}

func TestSeveralEditsAreMadeInOrderAllOrNone(t *testing.T) {
	b := newBench(t, files{"f": "a\r\nb\r\nb\r\n"})
	edits := []args{{"old": "a", "new": "x\ny"}, {"old": "b", "new": "", "all": true}, {"old": "zzz", "new": "z"}}
	assert.Contains(t, b.failure("edit_file", args{"path": "f", "edits": edits}), "because of edit 3 of 3: old was not")
	assert.Equal(t, "a\r\nb\r\nb\r\n", b.get("f"))

	edits[2]["old"] = "y"
	assert.Equal(t, "Edited f: 1 replacement, at line 1; 2 replacements, at lines 3, 4; 1 replacement, at line 2.",
		b.call("edit_file", args{"path": "f", "edits": edits}).Output)
	assert.Equal(t, "x\r\nz\r\n\r\n\r\n", b.get("f"))
}

func TestAnEditThatOnlyLooksTheSameAppliesAndKeepsEveryOtherByte(t *testing.T) {
	for named, c := range map[string]struct{ before, old, new, want string }{
		"The file has a no-break space (U+00A0)": {
			"<1\u00a0km to\u00a0go 2>", "1 km to go 2", "3 km to go 4", "<3\u00a0km to\u00a0go 4>",
		},
		"old has a no-break space": {"a b c", "a\u00a0b c", "a\u00a0b d", "a b d"},
		"a curly quote (U+2019)":   {"it\u2019s\r\nold\r\n", "it's\nold", "it's\nnew\nnow", "it\u2019s\r\nnew\r\nnow\r\n"},
		"a dash (U+2013)":          {"p 1\u20132.", "p 1-2", "pp 1-3", "pp 1\u20133."},
		"an invisible character":   {"ke\u200by = 1\u200b;", "key = 1", "key = 2", "ke\u200by = 2\u200b;"},
		"a combining mark":         {"cafe\u0301 a", "caf\u00e9 a", "caf\u00e9 b", "cafe\u0301 b"},
		"a Cyrillic letter":        {"s\u0430ve(1)", "save(1)", "save(2)", "s\u0430ve(2)"},
	} {
		b := newBench(t, files{"f": c.before})
		assert.Contains(t, b.call("edit_file", args{"path": "f", "old": c.old, "new": c.new}).Output, named)
		assert.Equal(t, c.want, b.get("f"), named)
	}
}

func TestALookalikeThatIsNotUniqueIsNamed(t *testing.T) {
	b := newBench(t, files{"f": "1\u00a0km\n1\u00a0km\nlong\u00a0way round\n"})
	assert.Contains(t, b.failure("edit_file", args{"path": "f", "old": "1 km", "new": "2 km", "all": true}),
		"the text at lines 1, 2 looks the same. The file has a no-break space (U+00A0)")
	assert.Contains(t, b.failure("edit_file", args{"path": "f", "old": "long way around", "new": ""}), "U+00A0")
}

func TestALookalikeEditLooksAsTheModelMeantIt(t *testing.T) {
	text := rapid.StringMatching("(a|b| |\u00a0|'|\u2019|\u00e9|e\u0301|a\u200b|\n){1,8}")
	rapid.Check(t, func(t *rapid.T) {
		actual, changed := text.Draw(t, "actual"), text.Draw(t, "changed")
		got, ok := respell(actual, appearance(actual), changed)
		require.True(t, ok)
		require.Equal(t, appearance(changed), appearance(got))
	})
}
