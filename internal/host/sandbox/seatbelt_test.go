//go:build unix

package sandbox

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheSeatbeltProfileCarriesThePolicy(t *testing.T) {
	root := resolved(t.TempDir())
	home, hidden := root+"/home", root+"/home/Library/Application Support/Belay"
	workspace := hidden + `/a") (allow default) ("`
	for _, dir := range []string{workspace + "/.git", home + "/.ssh", home + "/Library/Caches/go-build", root + "/T"} {
		require.NoError(t, os.MkdirAll(dir, 0o700))
	}
	plan, err := Policy{
		Workspace: workspace, Hidden: []string{hidden},
	}.planFor(macOS, variables{"HOME": home, "TMPDIR": root + "/T/"})
	require.NoError(t, err)
	defer plan.Close()
	assert.Less(t, len(plan.Temp), 32, "a socket's whole path has 104 bytes")

	argv := plan.seatbeltCommand([]string{"/bin/sh", "-c", "make"})
	assert.Equal(t, []string{sandboxExec, "-p"}, argv[:2])
	assert.Equal(t, []string{"--", "/bin/sh", "-c", "make"}, argv[len(argv)-4:])
	text := argv[2]
	assert.NotContains(t, text, root)
	assert.Equal(t, strings.Count(text, "("), strings.Count(text, ")"))
	for _, definition := range argv[3 : len(argv)-4] {
		name, value, _ := strings.Cut(strings.TrimPrefix(definition, "-D"), "=")
		text = strings.Replace(text, `(param "`+name+`")`, value, 1)
	}
	assert.NotContains(t, text, "(param")

	rest := text
	for _, rule := range []string{ // in this order, since the later rule wins
		"(deny default)", `(global-name "com.apple.SecurityServer")`, "(allow file-read*)", `(remote ip "*:*")`,
		"(deny file-read-data (subpath " + hidden + "))",
		"(deny file-read-data (subpath " + home + "/.ssh))",
		"(deny file-read-data (subpath " + home + "/Library/Keychains))",
		"(allow file-read-data file-write* (subpath " + workspace + "))",
		"(allow file-read-data file-write* (subpath " + home + "/Library/Caches/go-build))",
		"(deny file-write* (literal " + workspace + "/.git))",
		"(deny file-write* (subpath " + workspace + "/.git/hooks))",
		"(deny file-write* (subpath " + workspace + "/.git/config))",
		"(allow network-outbound (remote unix-socket (subpath " + plan.Temp,
	} {
		var found bool
		_, rest, found = strings.Cut(rest, rule)
		require.True(t, found, "%s is missing or out of order in\n%s", rule, text)
	}
}

func TestTheOfflineSeatbeltProfileNamesOnlyLocalhost(t *testing.T) {
	text := Plan{Offline: true}.seatbeltCommand(nil)[2]
	assert.Equal(t, []string{
		`ip "localhost:*"`, `ip "localhost:*"`,
	}, regexp.MustCompile(`ip "[^"]*"`).FindAllString(text, -1))
	assert.NotRegexp(t, "mDNSResponder|dnssd|trustd", text)
}

func TestTheSeatbeltProfileOpensACopyButNotItsGitSettings(t *testing.T) {
	home := resolved(t.TempDir())
	for _, dir := range []string{home + "/copy/.git", home + "/copy/app"} {
		require.NoError(t, os.MkdirAll(dir, 0o700))
	}
	policy := Policy{
		Workspace: home + "/copy/app", Hidden: []string{home},
		Own: []string{home + "/copy/.git"}, Readable: []string{home + "/copy"},
	}
	plan, err := policy.planFor(macOS, variables{"HOME": "/nowhere", "TMPDIR": t.TempDir()})
	require.NoError(t, err)
	defer plan.Close()
	assert.Equal(t, []string{home + "/copy/.git"}, plan.Git)
	assert.Contains(t, plan.Writable, plan.Git[0])
	argv := plan.seatbeltCommand(nil)
	assert.Regexp(t, `(?s)\(deny file-read-data \(subpath .*\(allow file-read-data \(subpath `, argv[2])
	assert.Regexp(t, "(?m)^-DP[0-9]+="+regexp.QuoteMeta(home)+"/copy$", strings.Join(argv, "\n"))
}
