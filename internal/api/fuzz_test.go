package api

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzRepeatedField(f *testing.F) {
	f.Add(`{"a":[{"b":1e999},{"b":{}}],"c":"a"}`)
	f.Fuzz(func(t *testing.T, value string) {
		if !json.Valid([]byte(value)) {
			t.Skip()
		}
		require.Error(t, checkFields([]byte(`{"key":`+value+`,"KEY":1}`)))
		require.Equal(t, checkFields([]byte(value)), checkFields([]byte(`[`+value+`,`+value+`]`)))
	})
}
