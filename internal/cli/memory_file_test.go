package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"belay/internal/memory"
)

func TestAnExportReadsTheSameHoweverItWasSaved(t *testing.T) {
	const export = "{\n\"items\": [{\"scope\": \"user\", \"title\": \"Café\", \"content\": \"日本語\"}]\n}\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(export)
	require.NoError(t, err)
	for _, saved := range []string{export, "\uFEFF" + export, strings.ReplaceAll(export, "\n", "\r\n"), wide} {
		items, err := readExport(strings.NewReader(saved))
		require.NoError(t, err)
		assert.Equal(t, []memory.Item{{Scope: memory.User, Title: "Café", Content: "日本語"}}, items)
	}
	for cause, saved := range map[string]string{
		"invalid UTF-8":  strings.Replace(export, "é", "\xe9", 1),
		`field "titel"`:  strings.Replace(export, "title", "titel", 1),
		"after top-leve": export + export,
		`no "items"`:     "{}",
	} {
		_, err := readExport(strings.NewReader(saved))
		assert.ErrorContains(t, err, cause)
	}
}
