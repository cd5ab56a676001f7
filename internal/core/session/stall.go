package session

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"time"

	"belay/internal/base/llm"
	"belay/internal/base/text"
	"belay/internal/core/event"
)

// How far each sign of a stall must go before each response to it.
const (
	repeatsPerLevel = 4  // steps in a row that learn nothing
	freeReruns      = 48 // of passing tests, which is how a flaky one is caught
	knownCalls      = 128
	knownStates     = 32
	maxDeadEnds     = 5
	// longWait is long enough for the world to have changed.
	longWait = 30 * time.Second
)

// Level is how Belay responds to a stall.
type Level int

// The levels.
const (
	Moving Level = iota
	Nudge
	Replan
	Stuck
)

// Stall is the evidence that work is going in circles. Anything new that a call
// brings back is progress, so reading is no stall.
type Stall struct {
	Calls    []uint64 // of the latest distinct calls with their results
	Fresh    bool     // the present step has made a call that is not among them
	Repeats  int      // steps in a row that made none
	DeadEnds []string // those steps' calls
	Reran    bool     // the present step has run tests again, and they passed
	Reruns   int      // such steps since anything was new
	Waited   bool     // the last call was a wait for a time

	States  []string // the latest snapshots
	Swapped bool     // Git has changed the version at hand since the last of them
	Returns int      // times in a row that the files went back to one of them otherwise

	EmptyRounds int  // in a row, with no call
	WroteCall   bool // the last reply ended in a call that was only text
	Told        Level
}

// Level judges the evidence.
func (st Stall) Level() Level {
	return min(Stuck, Level(max(st.Repeats/repeatsPerLevel, st.Returns-1, st.EmptyRounds)))
}

// Evidence says what was seen.
func (st Stall) Evidence() string {
	var seen []string
	if st.Repeats >= repeatsPerLevel {
		seen = append(seen,
			fmt.Sprintf("The last %d steps only repeated earlier calls, with the same results: %s.", st.Repeats,
				strings.Join(st.DeadEnds, "; ")))
	}
	if st.Returns > 1 {
		seen = append(seen, fmt.Sprintf("The files went back to an earlier state %d times in a row.", st.Returns))
	}
	if st.EmptyRounds == 1 {
		seen = append(seen, "The last round used no tool.")
	} else if st.EmptyRounds > 1 {
		seen = append(seen, fmt.Sprintf("The last %d rounds used no tool.", st.EmptyRounds))
	}
	if st.WroteCall {
		seen = append(seen, "A call that is written as text among other words, or is malformed, does not run.")
	}
	return strings.Join(seen, " ")
}

// timings differ from one run of a test to the next, and are no news.
var timings = text.LazyRegexp(`\d+(\.\d+)? ?(ms|s|seconds)\b`)

// withoutDigits drops what differs each time that a command fails in the same
// way: the time, a port, a process's id.
func withoutDigits(output string) string {
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return -1
		}
		return r
	}, output)
}

// signature identifies a call together with what came of it. A write is known
// by the file that it leaves, however it was worded, and all refusals are alike.
func signature(call llm.Call, result event.ToolResult) uint64 {
	h := fnv.New64a()
	switch {
	case result.Outcome == event.Refused:
		fmt.Fprint(h, result.Outcome)
	case result.Change.Diff != "" && result.Hash != "":
		fmt.Fprint(h, result.Path, "\x00", result.Hash)
	case result.ExitCode != nil && *result.ExitCode != 0:
		fmt.Fprint(h, call.Arguments, "\x00", *result.ExitCode, withoutDigits(result.Output))
	case result.ExitCode != nil && strings.Contains(result.Output, "s"):
		fmt.Fprint(h, call.Arguments, "\x00", timings().ReplaceAllString(result.Output, ""))
	default:
		fmt.Fprint(h, call.Name, call.Arguments, "\x00", result.Output)
	}
	return h.Sum64()
}

// observeCall takes a call, and the time that it has the work wait, if any. Waits
// bring back nothing, but a long one after another call is polling, not a stall.
func (st *Stall) observeCall(call llm.Call, result event.ToolResult, wait time.Duration, endsStep bool) {
	polls := wait >= longWait && !st.Waited
	st.Waited = wait != 0
	if st.Waited {
		call.Arguments, result.Output = "", ""
	}
	id, name := signature(call, result), strings.TrimSpace(result.Tool+" "+TitleOf(result.Subject))
	switch {
	case polls:
		st.Fresh = true
	case !slices.Contains(st.Calls, id):
		st.Calls, st.Fresh = keepLast(st.Calls, id, knownCalls), true
	case !slices.Contains(st.DeadEnds, name):
		st.DeadEnds = keepLast(st.DeadEnds, name, maxDeadEnds)
	}
	st.Reran = st.Reran || passesTests(result)
	st.Swapped = st.Swapped || result.ExitCode != nil && swapsVersions().MatchString(result.Subject)
	if !endsStep {
		return
	}
	switch {
	case st.Fresh:
		st.Repeats, st.Reruns, st.DeadEnds = 0, 0, nil
	case st.Reran && st.Reruns < freeReruns:
		st.Reruns++
	default:
		st.Repeats++
	}
	st.Fresh, st.Reran, st.Told = false, false, min(st.Told, st.Level())
}

var testWords = text.LazyRegexp(`(?i)test|spec|check|flak|jest|mocha|\b(tox|nox|ava)\b`)

// passesTests reports whether a call was a command that, by its words, runs tests, and that passed.
func passesTests(result event.ToolResult) bool {
	return result.ExitCode != nil && *result.ExitCode == 0 && testWords().MatchString(result.Subject)
}

// swapsVersions matches the commands that go back and forth in order to compare. If they
// go in circles, that shows as repeats.
var swapsVersions = text.LazyRegexp(`\bgit\b.*\b(stash|checkout|switch|bisect)\b`)

func (st *Stall) observeFiles(taken event.Snapshot) {
	if len(st.States) > 0 && taken.Changed == 0 {
		return
	}
	if !slices.Contains(st.States, taken.ID) {
		st.Returns = 0
	} else if !st.Swapped {
		st.Returns++
	}
	st.Swapped = false
	st.States = keepLast(st.States, taken.ID, knownStates)
}

func keepLast[T any](list []T, item T, most int) []T {
	return append(slices.Clip(list[max(0, len(list)+1-most):]), item)
}
