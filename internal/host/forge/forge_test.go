package forge

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWithNoToolTheAddressLeadsToANewPullRequestAndHoldsNoLogin(t *testing.T) {
	for address, want := range map[string]string{
		"git@github.com:o/r.git":                  "https://github.com/o/r/compare/main...belay/x?expand=1",
		"https://me:made-up@github.com/o/r":       "https://github.com/o/r/compare/main...belay/x?expand=1",
		"ssh://git@gitlab.example:2222/g/s/r.git": "https://gitlab.example/g/s/r/-/merge_requests/new?merge_request%5Bsource_branch%5D=belay%2Fx&merge_request%5Btarget_branch%5D=main",
	} {
		push := Push{Remote: Remote{page: pageOf(address)}, Branch: "belay/x", Base: "main"}
		assert.Equal(t, want, push.comparePage())
	}
	for _, onDisk := range []string{"../r.git", "/srv/r.git", `C:\r`, "file:///srv/r"} {
		assert.Nil(t, pageOf(onDisk), onDisk)
	}
}

func TestGlabIsGivenTheFlagsOfItsManual(t *testing.T) {
	r := Request{Branch: "b", Base: "main", Title: "T", Body: "B", Draft: true}
	assert.Equal(t, "glab mr create --source-branch b --title T --description B --yes --target-branch main --draft",
		strings.Join(GitLab.create(r).Argv, " "))
	r.Draft = false
	assert.Equal(t, "glab mr update b --description B --ready", strings.Join(GitLab.update(r)[0].Argv, " "))
}

func FuzzARemotesPageIsOnTheWebAndHoldsNoLogin(f *testing.F) {
	f.Add("git@example.com:o/r.git")
	f.Add("https://me:made-up@example.com:8443/o/r/?a=b#c")
	f.Fuzz(func(t *testing.T, address string) {
		if page := pageOf(address); page != nil {
			assert.Contains(t, []string{"http", "https"}, page.Scheme)
			assert.NotEmpty(t, page.Host)
			assert.NotContains(t, page.Host, "@")
			assert.Nil(t, page.User)
			assert.Empty(t, page.RawQuery)
		}
	})
}
