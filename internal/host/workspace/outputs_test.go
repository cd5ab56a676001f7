package workspace

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheOldestOutputsMakeRoomForANewOne(t *testing.T) {
	outputs := OutputsOf(t.TempDir(), "session")
	require.NoError(t, outputs.Create())
	var files []string
	for i, text := range []string{"first", "second", "third"} {
		file, err := outputs.Save(text)
		require.NoError(t, err)
		require.NoError(t, os.Truncate(file, maxOutputsSize/2))
		require.NoError(t, os.Chtimes(file, time.Time{}, time.Unix(int64(1000+i), 0)))
		files = append(files, file)
	}
	assert.NoFileExists(t, files[0])
	assert.FileExists(t, files[1])
	assert.FileExists(t, files[2])
}
