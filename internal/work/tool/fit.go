package tool

import (
	"fmt"
	"strconv"
	"strings"

	"belay/internal/base/diag"
	"belay/internal/core/event"
	"belay/internal/core/review"
)

const (
	maxCommandBytes = 30_000
	maxRemoteBytes  = 50_000 // of a page, or of an MCP server's result
	// minResultBytes is what a result may have however little room is left.
	minResultBytes = 600
)

// Wants returns how many bytes of a result are worth sending, given the room.
func Wants(result event.ToolResult) int {
	if strings.HasPrefix(result.Tool, "mcp__") {
		return min(len(result.Output), maxRemoteBytes)
	}
	if most := Describe(result.Tool).maxOutput; most > 0 {
		return min(len(result.Output), most)
	}
	return len(result.Output)
}

// Fit cuts a result, which must be redacted, to about so many bytes, and says how
// to get the rest.
func (b *Box) Fit(result event.ToolResult, room int) event.Receipt {
	receipt, room := result.Receipt, max(room, minResultBytes)
	switch {
	case len(receipt.Output) <= room:
	case result.Tool == readFileTool.Name && receipt.Outcome == event.OK:
		return shortenPage(receipt, room)
	default:
		receipt.Output = b.shorten(receipt.Output, room)
	}
	return receipt
}

// shortenPage ends what read_file has shown at an earlier line.
func shortenPage(receipt event.Receipt, room int) event.Receipt {
	const note = "[Cut after line %d, to fit the context window. Read on with offset %d.]"
	end, last, cut := 0, 0, false
	for line := range strings.Lines(receipt.Output) {
		label, _, _ := strings.Cut(line, "\t")
		number, err := strconv.Atoi(label)
		if err == nil && last > 0 && end+len(line)+len(note) > room {
			cut = true
			break
		}
		end, last = end+len(line), max(last, number)
	}
	if !cut {
		return receipt
	}
	receipt.Output = receipt.Output[:end] + fmt.Sprintf(note, last, last+1)
	if receipt.Lines != (review.Range{}) {
		receipt.Lines.Last = last
	}
	return receipt
}

// shorten leaves out the middle of a redacted text, and saves all of it. The end gets
// more, since that is where builds and tests say what went wrong.
func (b *Box) shorten(text string, room int) string {
	room = max(room, minResultBytes)
	if len(text) <= room {
		return text
	}
	file, err := b.outputs.Save(text)
	where := "Read or search them in " + file
	if err != nil {
		diag.Dropped("saving a long output", err)
		where = "They could not be saved"
	}
	const noteBytes, lineSlack = 100, 500
	room = max(room-noteBytes-len(where), minResultBytes/2)
	end, start := runeStart(text, room/3), runeStart(text, len(text)-room*2/3)
	if i := strings.LastIndexByte(text[:end], '\n'); i >= 0 && end-i <= lineSlack {
		end = i + 1
	}
	if i := strings.IndexByte(text[start:], '\n'); i >= 0 && i < min(lineSlack, room/3) {
		start += i + 1
	}
	return fmt.Sprintf("%s\n[%d bytes are left out here, in lines %d-%d of %d. %s]\n%s",
		strings.TrimSuffix(text[:end], "\n"), start-end, strings.Count(text[:end], "\n")+1, lineCount(text[:start]),
		lineCount(text), where, text[start:])
}
