package crashtest

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

var (
	kills = flag.Int("kills", 1, "how many kills must land, at least; each life has one in every kind of work")
	seed  = flag.Uint64("seed", 0, "the seed of an earlier run, to repeat it")
)

// Each life is one goal, which is killed once in every kind of work, in a random
// order, and must then be proven. The seed decides the order and how far into the
// work each kill comes; the system's scheduler still has a say.
func TestKillsAtRandomMomentsLoseNothing(t *testing.T) {
	t.Parallel()
	seed, count := cmp.Or(*seed, rand.Uint64()), &tally{of: map[string]*figures{}}
	t.Cleanup(func() { fmt.Printf("seed %d\n%s", seed, count) })
	for n := range (*kills + len(kinds) - 1) / len(kinds) {
		t.Run(fmt.Sprint("life", n), func(t *testing.T) {
			t.Parallel()
			order := rand.New(rand.NewPCG(seed, uint64(n)))
			l := newLife(t)
			last := len(kinds) - 1 // it ends the goal
			for _, i := range append(order.Perm(last), last) {
				l.random = rand.New(rand.NewPCG(order.Uint64(), 0))
				l.killIn(kinds[i], count)
			}
			l.checkEnds()
		})
	}
}

// killIn does some work again and again until a kill lands in it.
func (l *life) killIn(k kind, count *tally) {
	for landed := false; !landed; {
		l.Log("killing in", k.name)
		w := k.prepare(l)
		share, span := l.random.Float64(), count.span(k.name, w.part)
		if w.brief {
			w.part, span = "brief", 5*time.Millisecond
		}
		p := cmp.Or(w.apart, l.machine).start(append(w.args, "--json")...)
		select {
		case <-w.began:
		case <-p.ended:
			require.Eventually(l, func() bool { return happened(w.began) }, patience/4, time.Millisecond,
				"the work never began:\n%s%s", &p.out, &p.progress)
		}
		began := time.Now()
		select {
		case <-time.After(time.Duration(share * float64(span))):
		case <-w.over:
		case <-p.ended:
		}
		_ = p.Process.Kill() // it may have ended
		took := time.Since(began)
		<-p.ended
		killed := !p.ProcessState.Exited()
		if !killed {
			l.wait(p, w.exit)
		}
		landed = killed && p.out.Len() == 0 && !happened(w.over)

		if w.apart == nil {
			l.checkAfter(p)
		}
		saved := w.saved()
		require.True(l, saved || landed, "work that was reported as done is missing:\n%s", &p.out)
		count.add(k.name, w.part, landed, saved, took)
		if w.apart == nil {
			l.checkNoAuthority()
		}
	}
}

func happened(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// signal returns a channel, and a function that closes it.
func signal() (<-chan struct{}, func()) {
	c := make(chan struct{})
	return c, sync.OnceFunc(func() { close(c) })
}

// watch signals the first of some inotify events at a path.
func (l *life) watch(path string, events uint32) <-chan struct{} {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	require.NoError(l, err)
	watcher := os.NewFile(uintptr(fd), path)
	l.Cleanup(func() { watcher.Close() })
	_, err = unix.InotifyAddWatch(fd, path, events)
	require.NoError(l, err)
	seen, see := signal()
	go func() {
		defer watcher.Close()
		if _, err := watcher.Read(make([]byte, 4096)); err == nil {
			see()
		}
	}()
	return seen
}

// tally counts kills, and learns how long each piece of work takes.
type tally struct {
	mu    sync.Mutex
	of    map[string]*figures
	spans sync.Map
}

type figures struct{ before, after, late int }

func (t *tally) span(kind, part string) time.Duration {
	span, _ := t.spans.LoadOrStore(kind+part, 30*time.Millisecond)
	return span.(time.Duration)
}

// add widens the span after a kill that lands and narrows it after one that comes
// late, so that kills reach to the very end of the work on any machine.
func (t *tally) add(kind, part string, landed, saved bool, took time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	f, span := cmp.Or(t.of[kind], &figures{}), t.span(kind, part)
	switch {
	case !landed:
		f.late++
	case saved:
		f.after++
	default:
		f.before++
	}
	switch {
	case !landed:
		span = max(min(took, span), span/2) * 9 / 10
	case f.late == 0:
		span = min(span*2, 3*time.Second)
	default:
		span = span * 8 / 7
	}
	t.of[kind] = f
	t.spans.Store(kind+part, span)
}

func (t *tally) String() string {
	var table strings.Builder
	var total figures
	row := func(name string, f figures) {
		fmt.Fprintf(&table, "%-12s %6d %12d %11d %22d\n", name, f.before+f.after, f.before, f.after, f.late)
	}
	fmt.Fprintln(&table, "work          kills  before save  after save  too late (not counted)")
	for _, k := range kinds {
		f := *cmp.Or(t.of[k.name], &figures{})
		total = figures{total.before + f.before, total.after + f.after, total.late + f.late}
		row(k.name, f)
	}
	row("all", total)
	return table.String()
}
