package uptime

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOnlyALongGapIsLostAndOnlyOnce(t *testing.T) {
	start := wallTime()
	w := &Watch{last: start.Add(-time.Hour - 2*time.Second)}
	w.look(start.Add(-time.Hour))
	w.look(start.Add(time.Minute))
	assert.Equal(t, time.Hour+time.Minute, w.TakeLost())
	assert.Zero(t, w.lost)
}

func TestATimerFiresAfterItsTimeUnlessStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var fired atomic.Int32
		AfterFunc(2500*time.Millisecond, func() { fired.Add(1) })
		stop := AfterFunc(2500*time.Millisecond, func() { fired.Add(10) })
		time.Sleep(2400 * time.Millisecond)
		stop()
		assert.Zero(t, fired.Load())
		time.Sleep(200 * time.Millisecond)
		assert.EqualValues(t, 1, fired.Load())
	})
}
