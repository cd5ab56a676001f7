package api

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzRepeatedField(f *testing.F) {
	f.Add(`{"a":[{"b":1e999},{"b":{}}],"c":"a"}`)
	f.Fuzz(func(t *testing.T, value string) {
		if !json.Valid([]byte(value)) {
			t.Skip()
		}
		repeated := func(text string) string { return repeatedField(json.NewDecoder(strings.NewReader(text))) }
		require.NotEmpty(t, repeated(`{"key":`+value+`,"KEY":1}`))
		require.Equal(t, repeated(value), repeated(`[`+value+`,`+value+`]`))
	})
}
