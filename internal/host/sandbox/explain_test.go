//go:build unix

package sandbox

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOutputIsExplainedByTheLimitThatItMet(t *testing.T) {
	for output, want := range map[string]string{
		"touch: cannot touch '/etc/a': Permission denied":                         aboutFiles,
		"dial unix /run/docker.sock: connect: permission denied":                  aboutSockets,
		"Failed to connect to bus: Operation not permitted":                       aboutSockets,
		"git@example.com: Permission denied (publickey).":                         aboutCredentials,
		"open /home/u/.kube/config: permission denied":                            aboutCredentials,
		"error: could not write config file .git/config: Operation not permitted": aboutGit,
		`sudo: The "no new privileges" flag is set`:                               aboutPrivileges,
		"bash: line 1: ./build.sh: Permission denied":                             "",
		"curl: (6) Could not resolve host: example.com":                           "",
		"sandbox-exec: sandbox_apply: Operation not permitted":                    aboutNesting,
		"bootstrap_check_in org.example.Server.1: Permission denied (1100)":       aboutServices,
		"  ✓ reports permission denied\n1 failed":                                 "",
		"open /project/locked.txt: permission denied":                             "",
		"cp: '/project/a' to '/etc/a': Permission denied":                         aboutFiles,
		"--- FAIL: TestSocket\nFAIL":                                              "",
		"TypeError: filePermissions is undefined":                                 "",
	} {
		assert.Equal(t, want, Policy{Workspace: "/project"}.Explain(output), output)
	}
	assert.Equal(t, aboutNetwork, Policy{Offline: true}.Explain("curl: (6) Could not resolve host: example.com"))
	assert.Empty(t, Policy{Offline: true}.Explain("Error: ModuleNotFoundError: No module named 'a'"))
}
