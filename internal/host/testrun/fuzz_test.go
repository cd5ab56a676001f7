package testrun

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

var fuzzProject = newProject("/nowhere/project")

var outputSeeds = []string{
	"=== RUN   TestA\n=== RUN   TestA/b\n    a_test.go:3: no\n" +
		"--- FAIL: TestA (0.00s)\n    --- FAIL: TestA/b (0.00s)\n" +
		"FAIL\nFAIL\tp\t0.1s\n# q [q.test]\nq_test.go:1:2: undefined: X\nFAIL\tq [build failed]\n",
	"=== RUN   TestA\nok  \tinner\t0.1s\n1..1\nok 1\n--- PASS: TestA (0.00s)\nok  \tp\t(cached)\n",
	`a test: {"Time":"","Action":"output","Package":"p","Output":"=== RUN   TestA\n"}` + "\n",
	"     Running unittests src/lib.rs (target/debug/deps/a-0123456789abcdef)\nrunning 1 test\ntest a::b ... FAILED\n" +
		"failures:\n---- a::b stdout ----\n\x1b[1mno\ntest result: FAILED.\n   Doc-tests a\nrunning 1 test\n" +
		"test src/lib.rs - f (line 3) ... ok\ntest result: ok.\nerror: could not compile `a`\n",
	tapMixed,
}

func reportOf(data []byte, chunkSize int) Report {
	w := &Watcher{folder: "/nowhere", project: fuzzProject, junit: junitFiles{dir: "/nowhere"}}
	w.output.expectsCargoTest = true
	for chunk := range slices.Chunk(data, chunkSize) {
		_, _ = w.Write(chunk)
	}
	return w.Report()
}

func FuzzOutput(f *testing.F) {
	for _, seed := range outputSeeds {
		f.Add([]byte(seed), uint8(6))
	}
	f.Fuzz(func(t *testing.T, data []byte, chunkSize uint8) {
		whole := reportOf(data, len(data)+1)
		checkReport(t, whole, fuzzProject.dir)
		assert.Equal(t, whole, reportOf(data, int(chunkSize)+1))
	})
}

func FuzzBrief(f *testing.F) {
	for _, seed := range outputSeeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, output string) {
		assert.LessOrEqual(t, len(Brief(output)), len(output))
		const end = "\nFAIL\tp\t0.1s\n"
		assert.Contains(t, Brief(output+end), end[1:])
	})
}

func FuzzJUnit(f *testing.F) {
	f.Add([]byte(junitMixed))
	f.Fuzz(func(t *testing.T, data []byte) {
		all := newResults(fuzzProject)
		all.add(runnerJUnit, readJUnit(bytes.NewReader(data), fuzzProject)...)
		checkReport(t, all.report(), fuzzProject.dir)
	})
}

func FuzzRecords(f *testing.F) {
	f.Add([]byte(`{"runner":"jest"}
{"runner":"jest","file":"/nowhere/project/a.js","name":"a > b","status":"passed","provisional":true}
{"runner":"jest","file":"/nowhere/project/a.js","name":"a > b","nth":2,"status":"failed","message":"\u001b[1mno"}
{"runner":"pytest","status":"failed","unloaded":true}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		all := newResults(fuzzProject)
		readRecords(bytes.NewReader(data), all)
		checkReport(t, all.report(), fuzzProject.dir)
	})
}

func FuzzGoSettingsSurviveBeingWritten(f *testing.F) {
	f.Add("GOFLAGS=-mod=mod\nGOPRIVATE=example.com\r\n\nGOFLAGS=-race")
	path := filepath.Join(f.TempDir(), "env")
	getenv := func(string) string { return path }
	f.Fuzz(func(t *testing.T, text string) {
		assert.NoError(t, os.WriteFile(path, []byte(text[:min(len(text), 4096)]), 0o600))
		read := readGoSettings(getenv)
		assert.NoError(t, read.write(path, ""))
		assert.Equal(t, read, readGoSettings(getenv))
	})
}
