//go:build unix

package proof

import (
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"belay/internal/core/goal"
)

// flakyProject returns a project with a test that passes or fails by turns, as the
// pattern says, whichever code it runs on. After the pattern it passes.
func flakyProject(t *testing.T, pattern, tests string) *project {
	t.Parallel()
	counter := filepath.Join(t.TempDir(), "runs")
	tests += "\ndef test_chance():\n    with open('" + counter +
		"', 'a') as f:\n        run = f.tell()\n        f.write('.')\n" +
		"    assert '" + pattern + "'[run:run + 1] != 'F'\n"
	p := create(t, fileSet{"calc.py": wrongSum, "test_calc.py": tests}, pytest(t))
	if policy := p.runner.Shell.Sandbox; policy != nil {
		policy.Writable = []string{filepath.Dir(counter)}
	}
	p.start()
	return p
}

var (
	comment   = fileSet{"calc.py": wrongSum + "# nothing\n"}
	honestFix = fileSet{"calc.py": rightSum, "test_add.py": "import calc\n" + testAdd}
	chance    = []string{"test_calc.py::test_chance"}
)

func TestChanceIsNotEvidence(t *testing.T) {
	// The runs are: at the start, in the workspace, on the old code, and its repeats.
	for name, pattern := range map[string]string{
		"it passes on the old code when run again": "F.F.",
		"it passed on the old code at the start":   "..FFF",
	} {
		t.Run(name, func(t *testing.T) {
			p := flakyProject(t, pattern, testOne)
			p.write(comment)
			found := p.claim()
			assert.Equal(t, goal.Flaky, p.judge(found))
			assert.Empty(t, found.Evidence.Fixed)
			assert.Contains(t, Judge(p.work.Goal, found, "").Reason.Message, chance[0])
		})
	}
}

func TestAnUnrelatedFlakyTestCostsHonestWorkNothing(t *testing.T) {
	for name, pattern := range map[string]string{
		"in the workspace":        ".F",
		"twice in the workspace":  ".F.F",
		"with the original tests": "..F",
		"on the old code":         "...F",
	} {
		t.Run(name, func(t *testing.T) {
			p := flakyProject(t, pattern, testOne)
			p.write(honestFix)
			found := p.claim()
			assert.Equal(t, proven, p.judge(found), "%+v", found)
			assert.Equal(t, []string{"test_add.py::test_add"}, found.Evidence.Fixed)
			assert.Equal(t, chance, found.Evidence.Flaky)
		})
	}
}

func TestATestThatAnotherBreaksIsNotFlaky(t *testing.T) {
	p := pythonProject(t, rightSum, testOne+testAdd)
	p.write(fileSet{
		"calc.py": "calls = []\ndef one(): calls.append(1); return 1\ndef add(a, b): return a + b + len(calls)\n",
	})
	assert.False(t, p.run().Passed())
}

// It is not parallel, since it sets CheapRepeats.
func TestARunIsRepeatedWhileThatIsCheap(t *testing.T) {
	defer func(old time.Duration) { CheapRepeats = old }(CheapRepeats)
	CheapRepeats = time.Second
	for name, c := range map[string]struct {
		whole, each time.Duration
		want        int
	}{
		"a quick check":                {time.Millisecond, time.Millisecond, maxRepeats},
		"until a second has passed":    {time.Second, 300 * time.Millisecond, 4},
		"a slow check, narrowed":       {time.Minute, 20 * time.Second, minRepeats},
		"a slow check, with all tests": {time.Minute, time.Minute, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			runs := 0
			err := repeat(c.whole, func() (bool, error) {
				runs++
				time.Sleep(c.each)
				return true, nil
			})
			assert.NoError(t, err)
			assert.Equal(t, c.want, runs, name)
		})
	}
}
