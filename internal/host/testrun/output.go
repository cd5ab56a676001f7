package testrun

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"belay/internal/base/text"
)

const (
	maxLine    = 16 << 10
	maxStreams = 10_000
)

// output reads results from what a command prints.
type output struct {
	lines lineSplitter
	// Where a tool labels the lines of programs that run at once, each label has a stream.
	streams map[string]*stream
	budget  budget
	// Without this, Cargo's errors are those of a build or a linter, and not of tests.
	expectsCargoTest bool
}

// A stream is the output of one program after another.
type stream struct {
	golang goReader
	cargo  cargoReader
	tap    tapReader
	// events splits what `go test -json` says that a package printed.
	events lineSplitter
	// inPytestReport is set while pytest repeats what its tests printed.
	inPytestReport bool
	// How much the others had read when a Go test was last known to be running.
	tapDocuments, cargoRuns int
}

// A lineSplitter cuts long lines in the middle, since Go adds a result to the end of an unfinished one.
type lineSplitter struct{ partial []byte }

func (l *lineSplitter) write(p []byte, take func(string)) {
	for len(p) > 0 {
		part, rest, complete := bytes.Cut(p, []byte("\n"))
		l.partial = append(l.partial, part[:min(len(part), maxLine)]...)
		l.partial = append(l.partial, part[max(len(part)-maxLine, min(len(part), maxLine)):]...)
		if len(l.partial) > maxLine {
			l.partial = append(l.partial[:maxLine/2], l.partial[len(l.partial)-maxLine/2:]...)
		}
		if complete {
			l.flush(take)
		}
		p = rest
	}
}

func (l *lineSplitter) flush(take func(string)) {
	line := string(l.partial)
	l.partial = l.partial[:0]
	take(strings.TrimRight(text.WithoutEscapes(line), "\r"))
}

func (o *output) write(p []byte) { o.lines.write(p, o.read) }

func (o *output) flush() {
	if len(o.lines.partial) > 0 {
		o.lines.flush(o.read)
	}
}

// scriptLabel matches what `pnpm -r` and Turborepo put before each line of a script.
var scriptLabel = text.LazyRegexp(`^[\w@./-]+[ :]test(:[\w-]+)*: `)

type goEvent struct{ Action, Package, Output string }

func (o *output) read(line string) {
	label := ""
	if start := line[:min(len(line), 200)]; strings.Contains(start, " test") || strings.Contains(start, ":test") {
		label = scriptLabel().FindString(start)
	}
	if o.streams[""].isBusy() {
		label = "" // a test printed it
	}
	line = line[len(label):]

	var event goEvent
	mayBeEvent := strings.HasPrefix(line, `{"Time":`) || strings.HasPrefix(line, `{"ImportPath":`)
	if mayBeEvent && !o.streams[label].isBusy() && json.Unmarshal([]byte(line), &event) == nil && event.Action != "" {
		s := o.stream(label + event.Package)
		s.golang.builds = o.stream(label).golang.builds
		s.events.write([]byte(event.Output), s.golang.read)
		return
	}
	o.stream(label).read(line)
}

func (o *output) stream(label string) *stream {
	if s := o.streams[label]; s != nil {
		return s
	}
	if len(o.streams) >= maxStreams && label != "" {
		return o.stream("")
	}
	if o.streams == nil {
		o.streams = map[string]*stream{}
	}
	limit := &o.budget
	s := &stream{golang: newGoReader(limit), cargo: cargoReader{budget: limit}, tap: tapReader{budget: limit}}
	o.streams[strings.Clone(label)] = s
	return s
}

func (s *stream) isBusy() bool { return s != nil && (s.golang.isBusy() || s.cargo.isBusy()) }

var (
	pytestCapture = text.LazyRegexp(`^-+ Captured std(out|err) \w+ -+$`)
	pytestEnd     = text.LazyRegexp(`^=+ short test summary info =+$|^=* ?\d+ (failed|passed|error).* in [\d.]+s`)
)

// read gives a line to the runner that is at work, since another's lines then come from one of its tests.
func (s *stream) read(line string) {
	switch {
	case s.golang.isBusy():
		s.golang.read(line)
		s.tapDocuments, s.cargoRuns = len(s.tap.documents), len(s.cargo.ended)
	case s.cargo.isBusy():
		s.cargo.read(line)
	case s.inPytestReport:
		s.inPytestReport = !pytestEnd().MatchString(line)
	case strings.HasPrefix(line, "---") && pytestCapture().MatchString(line):
		s.inPytestReport = true
	default:
		resumed := s.golang.resumed
		s.golang.read(line)
		if s.golang.resumed > resumed { // so a Go test was running all along
			s.tap.documents, s.cargo.ended = s.tap.documents[:s.tapDocuments], s.cargo.ended[:s.cargoRuns]
		}
		s.cargo.read(line)
		s.tap.read(line)
	}
}

// addNative adds the results of the runners whose own output is read.
func (o *output) addNative(all *results) {
	if o.budget.exceeded() {
		all.budget.tests = o.budget.tests
		return
	}
	for _, label := range slices.Sorted(maps.Keys(o.streams)) {
		s := o.streams[label]
		if tests, ran := s.golang.results(); ran {
			all.add(runnerGo, tests...)
		}
		if tests, ran := s.cargo.results(o.expectsCargoTest); ran {
			all.add(runnerCargo, tests...)
		}
	}
}

func (o *output) tapDocuments() [][]Test {
	var documents [][]Test
	for _, label := range slices.Sorted(maps.Keys(o.streams)) {
		documents = append(documents, o.streams[label].tap.results()...)
	}
	return documents
}
