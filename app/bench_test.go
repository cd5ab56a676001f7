//go:build window

package app

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"belay/internal/base/llm"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/session"
	"belay/internal/store"
	"belay/internal/testkit/llmtest"
)

const (
	trials     = 9
	framesTime = 2 * time.Minute
	memoryTime = 30 * time.Minute
)

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func millisecondsSince(began time.Time) float64 { return time.Since(began).Seconds() * 1000 }

// compare measures two things by turns, after a trial of each that fills the system's caches.
func compare(b *testing.B, name, baseName string, measure func(base bool) (milliseconds float64)) {
	measure(false)
	measure(true)
	var times, baseTimes []float64
	for b.Loop() {
		for range trials {
			times, baseTimes = append(times, measure(false)), append(baseTimes, measure(true))
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times), name+"-ms")
	b.ReportMetric(median(baseTimes), baseName+"-ms")
	b.ReportMetric(median(times)/median(baseTimes), name+"/"+baseName)
}

// BenchmarkWindowStart times a launch until there is a field to type in.
func BenchmarkWindowStart(b *testing.B) {
	d := openBench(b, llmtest.New(b).URL)
	programs := map[bool]string{false: built(b, "belay-desktop"), true: filepath.Join(d.dir, "empty")}
	out, err := exec.Command("go", "build", "-trimpath", "-tags=desktop,production,webkit2_41", "-ldflags=-s -w",
		"-o", programs[true], "./testdata/empty").CombinedOutput()
	require.NoError(b, err, "%s", out)
	compare(b, "belay", "empty", func(empty bool) float64 {
		began := time.Now()
		p := d.launch(programs[empty], "start")
		defer p.end()
		p.read(new(bool))
		return millisecondsSince(began)
	})
}

// BenchmarkWindowOpen opens a session of 100,000 events and one of 200, each in a new process.
func BenchmarkWindowOpen(b *testing.B) {
	d := openBench(b, llmtest.New(b).URL)
	home := filepath.Join(d.dir, "belay")
	ids := map[bool]session.ID{false: goalOf(b, home, 500), true: goalOf(b, home, 1)}
	compare(b, "long", "short", func(short bool) (milliseconds float64) {
		p := d.launch(built(b, "belay-desktop"), "openSession", ids[short], "step 99")
		defer p.end()
		p.read(&milliseconds)
		return milliseconds
	})
}

// goalOf stores a goal whose rounds have 200 events each.
func goalOf(b *testing.B, home string, rounds int) session.ID {
	require.NoError(b, os.MkdirAll(home, 0o700))
	logs, err := store.Open(home, func() {})
	require.NoError(b, err)
	defer logs.Close()
	aim := goal.Goal{
		Revision: 1, Objective: "Read it all", Phase: goal.Active, Checks: []goal.Check{}, Proposed: []goal.Check{},
		Budget: goal.Budget{Class: goal.Research, RoundsLimit: rounds},
	}
	events := []event.Payload{event.GoalChange{Action: goal.Create, By: goal.User, Goal: aim}}
	for round := range rounds {
		events = append(events, event.TurnStart{Round: round + 1})
		for step := range 99 {
			events = append(events,
				event.ModelReply{
					Reply: llm.Reply{
						Text:  fmt.Sprintf("Reading on, in **step %d**.", step+1),
						Calls: []llm.Call{{ID: "call", Name: "shell"}},
					},
				},
				event.ToolResult{
					CallID: "call", Tool: "shell", Subject: "cat notes",
					Receipt: event.Receipt{Outcome: event.OK, Output: strings.Repeat("A line.\n", 50)},
				})
		}
		events = append(events, event.TurnEnd{})
	}
	s, err := logs.Create(session.NewID(), []event.Payload{event.SessionStart{Workspace: b.TempDir()}},
		func(session.State) ([]event.Payload, error) { return events, nil })
	require.NoError(b, err)
	return s.ID
}

// BenchmarkWindowStream watches a model write 200 tokens a second, and then presses Stop.
func BenchmarkWindowStream(b *testing.B) {
	var frames, stops, replies, paints []float64
	for b.Loop() {
		d := benchWithWriter(b, 1)
		p := d.launch(built(b, "belay-desktop"), "timeFrames", b.TempDir(), llmtest.Model, framesTime.Seconds())
		p.read(new(bool))
		time.Sleep(framesTime - time.Second)
		var seen struct {
			Frames        []float64
			X, FromBottom int
		}
		p.read(&seen)
		frames = append(frames, seen.Frames...)
		d.point(seen.X, seen.FromBottom)
		began := time.Now()
		d.run("xdotool", "mousedown", "1", "mouseup", "1")
		var inPage struct{ Reply, Paint float64 }
		p.read(&inPage)
		stops = append(stops, millisecondsSince(began))
		replies, paints = append(replies, inPage.Reply), append(paints, inPage.Paint)
		p.end()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(frames), "median-frame-ms")
	b.ReportMetric(slices.Max(frames), "longest-frame-ms")
	b.ReportMetric(float64(len(slices.DeleteFunc(frames, func(ms float64) bool { return ms <= 50 }))),
		"frames-over-50ms")
	b.ReportMetric(slices.Max(stops), "stop-ms")
	b.ReportMetric(slices.Max(replies), "click-to-reply-ms")
	b.ReportMetric(slices.Max(paints), "reply-to-paint-ms")
}

// BenchmarkWindowMemory watches five hours of that stream at ten times the speed. It times
// no frames: a page that asks for every frame makes WebKit put off its full garbage collections.
func BenchmarkWindowMemory(b *testing.B) {
	var hours [5][]float64
	for b.Loop() {
		d := benchWithWriter(b, 10)
		p := d.launch(built(b, "belay-desktop"), "stream", b.TempDir(), llmtest.Model)
		p.read(new(bool))
		for hour := range hours {
			for range int(memoryTime.Seconds()) / len(hours) {
				time.Sleep(time.Second)
				hours[hour] = append(hours[hour], megabytes(strconv.Itoa(p.cmd.Process.Pid)))
			}
		}
		require.Contains(b, d.run(built(b, "belay"), "session", "list", "--json"), `"status":"running"`)
		p.end()
	}
	b.ReportMetric(0, "ns/op")
	for hour, memory := range hours {
		b.ReportMetric(median(memory), fmt.Sprintf("hour%d-MB", hour+1))
	}
	b.ReportMetric(median(hours[4])/median(hours[2]), "hour5/hour3")
}

func benchWithWriter(b *testing.B, speed int) bench {
	model := llmtest.New(b)
	model.Always(writing(speed))
	model.AlwaysAside(llmtest.Say("The parser is half done."))
	d := openBench(b, model.URL)
	home := filepath.Join(d.dir, "belay")
	require.NoError(b, os.MkdirAll(home, 0o700))
	require.NoError(b, os.WriteFile(filepath.Join(home, "config.toml"), []byte("max_steps = 0\n"), 0o600))
	return d
}

// point moves the pointer into the page, whose top may lie below a menu bar.
func (b bench) point(x, fromBottom int) {
	window := b.run("xdotool", "getactivewindow")
	_, size, _ := strings.Cut(b.run("xdotool", "getwindowgeometry", window), "Geometry: ")
	var width, height int
	_, err := fmt.Sscanf(size, "%dx%d", &width, &height)
	require.NoError(b.t, err)
	b.run("xdotool", "mousemove", "--window", window, strconv.Itoa(x), strconv.Itoa(height-fromBottom))
}

const section = "## Part @\n\n" +
	"The **parser** in `date@.go` counts months from zero, so a date in January comes back as the " +
	"December before it. That is [documented](https://example.com/@), but only *two* of its callers allow for it.\n\n" +
	"- Add one in `Month`, where the number leaves the package\n- Take the correction out of both callers\n\n" +
	"```go\n// Month@ counts from 1.\nfunc Month@(date string) (int, error) {\n" +
	"\tparts := strings.Split(date, \"-\")\n" +
	"\tif len(parts) < 2 {\n\t\treturn 0, fmt.Errorf(\"%q has no month\", date)\n\t}\n" +
	"\treturn strconv.Atoi(parts[1])\n}\n```\n\n" +
	"| Input | Before | After |\n|---|---|---|\n| 2024-01-@ | 0 | 1 |\n| 2024-12-@ | 11 | 12 |\n\n"

// writing answers with about 2,000 tokens of Markdown, none of it said before, and then a call.
// It sends 200 tokens a second, times speed.
func writing(speed int) llmtest.Turn {
	part := 0
	return func(w http.ResponseWriter, r *llmtest.Request) {
		var text strings.Builder
		for range 13 {
			part++
			text.WriteString(strings.ReplaceAll(section, "@", strconv.Itoa(part)))
		}
		due := time.Now()
		for token := range slices.Chunk([]byte(text.String()), 4*speed) {
			due = due.Add(time.Second / 200)
			time.Sleep(time.Until(due))
			if r.Context().Err() != nil {
				return
			}
			content, _ := json.Marshal(string(token)) // a string always encodes
			llmtest.Events(fmt.Sprintf(`{"choices":[{"index":0,"delta":{"content":%s}}]}`, content))(w, r)
		}
		llmtest.Call("list_files", args{"glob": fmt.Sprint(part, "*")})(w, r)
	}
}
