package mcp

import (
	"bytes"
	"context"
	"image/png"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func TestACallThatEndsItsServerIsNotRepeated(t *testing.T) {
	h := hubOf(t, fake("f", "plain"))
	for tool, want := range map[string]string{
		"crash": "code 7. Its error output ends with:\nout of cheese", "huge": "more than 16 MiB",
	} {
		_, err := h.Call(t.Context(), "mcp__f__"+tool, nil)
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, err, mayHaveRun)
		require.Equal(t, "called ok", call(t, h, "mcp__f__ok", "").Text)
		require.Equal(t, 1, count(h, tool))
	}
}

func TestACallEndsWithItsContextOrItsServer(t *testing.T) {
	h := hubOf(t, fake("f", "plain"))
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	stall := func(ctx context.Context) {
		_, err := h.Call(ctx, "mcp__f__stall", nil)
		ended <- err
	}
	go stall(ctx)
	go stall(t.Context())
	eventually(t, func() bool { return count(h, "stall") == 2 })
	cancel()
	require.ErrorIs(t, <-ended, context.Canceled)
	eventually(t, func() bool { return count(h, "cancelled") == 1 })
	h.Close()
	require.ErrorContains(t, <-ended, "was stopped")
}

func TestAServerThatStopsReadingCannotHoldACall(t *testing.T) {
	t.Parallel()
	d := fake("f", "plain")
	d.Timeout = time.Second
	h := hubOf(t, d)
	call(t, h, "mcp__f__deafen", "")
	for range 2 {
		_, err := h.Call(t.Context(), "mcp__f__ok", []byte(`{"a":"`+strings.Repeat("x", 256<<10)+`"}`))
		require.ErrorContains(t, err, "did not answer within 1s")
	}
}

func TestNoResultCanRuinAConversation(t *testing.T) {
	h := hubOf(t, fake("f", "plain"))
	text := call(t, h, "mcp__f__long", "").Text
	require.True(t, utf8.ValidString(text))
	require.Len(t, text, len("first")+300_000+len("last"), "the caller cuts it, and saves the whole")

	result := call(t, h, "mcp__f__images", "")
	require.Len(t, result.Images, 3)
	size, err := png.DecodeConfig(bytes.NewReader(result.Images[0].Data))
	require.NoError(t, err)
	require.Equal(t, 2000, size.Width)
	for _, want := range []string{"left out: image/svg+xml", "may have 4", "audio/wav, 4 bytes", `{"a":1}`} {
		require.Contains(t, result.Text, want)
	}

	require.Equal(t, Result{
		Text: "The server answered with an error: bad arguments.", Failed: true,
	}, call(t, h, "mcp__f__refuse", ""))
	_, err = h.Call(t.Context(), "mcp__f__ok", []byte("[1]"))
	require.ErrorContains(t, err, "one JSON object")
	_, err = h.Call(t.Context(), "mcp__f__hopeless", nil)
	require.ErrorContains(t, err, "No MCP server offers")
}
