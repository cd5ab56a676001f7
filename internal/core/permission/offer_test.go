package permission

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheRulesOfferedForWorkWithNoSandboxAreThoseThatAreLacking(t *testing.T) {
	p := Policy{
		Mode:      Auto,
		Workspace: "/w",
		Rules:     Rules{Allow: []string{"shell(ls *)"}, Deny: []string{"shell(npm install *)"}},
	}
	p.Grants = p.RulesToAllow([]string{"ls", "npm install", "go test"}, []string{"go test ./...", "./check.sh --all"})
	assert.Equal(t, []string{"shell(go test *)", "shell(./check.sh --all)"}, p.Grants)
	assert.Equal(t, Allow, p.Decide(Request{Tool: "shell", Effect: Execute, Subject: "go test -run X ./a"}).Decision)
}
