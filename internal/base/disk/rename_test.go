package disk

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestARenameWaitsOnlyForAHeldFileAndNotForEver(t *testing.T) {
	held := &os.LinkError{Op: "rename", Err: sharingViolation}
	rename := func(failure error, times int) (waited time.Duration, err error) {
		err = whileHeld(func() error {
			times--
			if times < 0 {
				return nil
			}
			return failure
		}, func(pause time.Duration) { waited += pause })
		return waited, err
	}
	_, err := rename(held, 3)
	assert.NoError(t, err)

	waited, err := rename(held, 1000)
	assert.Equal(t, held, err)
	assert.InDelta(t, 2, waited.Seconds(), 0.1)

	waited, err = rename(os.ErrNotExist, 1)
	assert.Equal(t, os.ErrNotExist, err)
	assert.Zero(t, waited)
}
