package process

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCmdActsOnNothingInABatchFilesArguments(t *testing.T) {
	assert.True(t, isBatch(`C:\nodejs\NPX.CMD`))
	assert.False(t, isBatch(`C:\nodejs\node.exe`))
	line, err := batchLine("cmd", []string{`C:\Program Files\npx.cmd`, "-y", `a b\`, "a&b", "%OS%", `x\"y`, ""})
	require.NoError(t, err)
	assert.Equal(t, `"cmd" /e:on /v:off /d /s /c `+
		`""C:\Program Files\npx.cmd" -y "a b\\" "a&b" "%%cd:~,%OS%%cd:~,%" "x\\""y" """`, line)
	_, err = batchLine("cmd", []string{"a.cmd", "one\ntwo"})
	assert.ErrorContains(t, err, "line break")
}
