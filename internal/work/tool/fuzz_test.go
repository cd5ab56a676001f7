package tool

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"belay/internal/base/secret"
)

func FuzzArguments(f *testing.F) {
	f.Add(`{"path":"a","old":"b","new":"c","all":true}`)
	f.Add(`{"command":"ls","timeout_seconds":1e3,"background":null}`)
	f.Add(`{"items":[{"text":"a","status":"done"}]} x`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, d := range []Descriptor{editFileTool, shellTool, todoTool, askUserTool} {
			args, err := d.decode(text)
			if err != nil {
				require.NotContains(t, err.Error(), "where  belongs")
				continue
			}
			require.True(t, json.Valid([]byte(cmp.Or(strings.TrimSpace(text), "{}"))))
			require.True(t, utf8.ValidString(args.subject()))
		}
	})
}

func FuzzEncodings(f *testing.F) {
	for _, seed := range []string{"é\r\n", "\xef\xbb\xbfa", "\xff\xfea\x00", "\xfe\xff\xd8\x00", "caf\xe9\x81"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		if text, format, ok := decode(content); ok {
			again := format.Encode(string(text))
			require.Equal(t, string(content), string(again))
		}
	})
}

func FuzzEdit(f *testing.F) {
	f.Add("a\r\nb\nb\r\n", "b\n", "c\nd\n")
	f.Add("one\r\ntwo", "\ntwo", "")
	f.Add("\tfunc main() {", "  func main", "x")
	f.Fuzz(func(t *testing.T, content, from, to string) {
		doc, e := newDocument(content), edit{Old: withLF(from), New: withLF(to), All: true}
		if e.Old == "" || strings.Contains(doc.plain+e.New, "\r") { // a lone CR may join a line end
			t.Skip()
		}
		after := doc.replace(e.find(doc.plain, secret.Original{}), e.Old, e.New)
		require.Equal(t, strings.ReplaceAll(doc.plain, e.Old, e.New), withLF(after))
		require.Equal(t, content, doc.replace(e.find(doc.plain, secret.Original{}), e.Old, e.Old))
		require.True(t, utf8.ValidString(nearest(doc.plain, e.Old)))
	})
}

func FuzzSearchFindsWhatRegexpDoes(f *testing.F) {
	f.Add(`(?i)task|x+y`, "TASK\r\nta\u017f\u212a\nxxy")
	f.Add(`^a.[b-d]$`, "a\xffc\n")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		m, err := newMatcher(pattern)
		if err != nil {
			t.Skip()
		}
		found := slices.Collect(m.lines([]byte(text)))
		for i, line := range slices.Collect(strings.Lines(text)) {
			ok := slices.Contains(found, i+1)
			require.Equal(t, m.pattern.MatchString(strings.TrimRight(line, "\r\n")), ok, "line %d", i+1)
		}
	})
}

func FuzzAnEditedNotebookReadsBackAsItWasWritten(f *testing.F) {
	const book = `{"nbformat": 4, "nbformat_minor": 5, "cells": [
 {"cell_type": "code", "id": "a", "source": ["a\n", "b"], "outputs": [{"text": "1"}, {"data": {"image/png": ""}}]},
 {"cell_type": "markdown", "source": "# T"}]}`
	f.Add(book, "[cell 2: markdown]\n# Title\n[cell new: code]\nc\n[cell 1: code]\na\n[out] 1\n")
	f.Fuzz(func(t *testing.T, content, view string) {
		opened, ok := openNotebook("a.ipynb", content, nil)
		if !ok || !utf8.ValidString(view) {
			return
		}
		edited, err := opened.with(view)
		if err != nil {
			return
		}
		want, err := cellsOf(view)
		require.NoError(t, err)
		got, ok := parseNotebook(edited)
		require.True(t, ok, edited)
		require.True(t, slices.EqualFunc(want, got.cells, cell.sameAs), edited)
	})
}
