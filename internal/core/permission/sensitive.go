package permission

import (
	"path"
	"slices"
	"strings"
)

var (
	secretNames = setOf(`.env .envrc .dev.vars .npmrc .netrc _netrc .pypirc .pgpass .my.cnf .htpasswd .git-credentials
		.vault-token .credentials.json credentials.json credentials.toml secrets.json secrets.yaml secrets.yml secrets.toml
		id_rsa id_dsa id_ecdsa id_ed25519 id_ecdsa_sk id_ed25519_sk`)
	secretEndings = setOf(`.env .pem .key .p8 .p12 .pfx .ppk .jks .keystore .kdbx .tfstate`)
	secretPaths   = []string{
		"/.ssh/", "/.gnupg/", "/.aws/", "/.azure/", "/.kube/config/", "/.docker/config.json/",
		"/.config/gh/", "/.config/gcloud/", "/.codex/auth.json/",
	}
	// publicWords mark a file that only looks like a secret.
	publicWords = setOf(`example sample template dist defaults schema pub`)
)

// isSecret reports whether a file of this name usually holds credentials.
func isSecret(name string) bool {
	name = strings.ToLower(name)
	base := path.Base(name)
	secret := secretNames[base] || secretEndings[path.Ext(base)] || strings.HasPrefix(base, ".env.") ||
		holdsAny(name, secretPaths)
	return secret && !slices.ContainsFunc(strings.Split(base, "."), func(part string) bool { return publicWords[part] })
}

// protectedPaths are what other programs run, or take commands from, without
// the user having started a build.
var protectedPaths = []string{
	"/.git/", "/.husky/", "/.githooks/", "/.gitconfig/", "/.pre-commit-config.yaml/", "/lefthook.yml/",
	"/.envrc/", "/.bashrc/", "/.bash_profile/", "/.zshrc/", "/.zshenv/", "/.zprofile/", "/.profile/",
	"/.mcp.json/", "/.belay/config.toml/", "/.belay/hooks.json/", "/.belay/hooks/", "/.belay/mcp.json/",
	"/.claude/settings.json/", "/.claude/settings.local.json/", "/.claude/hooks/",
	"/.codex/config.toml/", "/.codex/hooks.json/", "/.codex/hooks/", "/.gemini/settings.json/",
	"/.cursor/mcp.json/", "/.cursor/hooks.json/", "/.vscode/tasks.json/", "/.vscode/settings.json/",
	"/.vscode/mcp.json/",
}

func isProtected(name string) bool { return holdsAny(strings.ToLower(name), protectedPaths) }

func holdsAny(name string, parts []string) bool {
	if !strings.HasPrefix(name, ".") && !strings.Contains(name, "/.") && !strings.HasSuffix(name, ".yml") {
		return false // nearly every path, and search asks about each
	}
	name = "/" + name + "/"
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
}

// An access is the reading or the writing of a place.
type access struct {
	kind   kind
	at     place
	public bool // the file is known to hold no secret
}

// exactRead is the reading of just the file that at names.
func (p Policy) exactRead(at place) access {
	public := p.HoldsNoSecret != nil && at.local != "" && isSecret(at.local) && p.HoldsNoSecret(at.local)
	return access{kind: readRule, at: at, public: public}
}

func (a access) sensitive(name string) bool {
	if a.kind == readRule {
		return isSecret(name)
	}
	return isProtected(name)
}

// guarded reports whether the access is sensitive and no allow rule names it.
func (a access) guarded(allow ruleSet) bool {
	return !a.public && a.sensitive(a.at.String()) && allow.find(func(r rule) bool {
		return r.allows(a.kind, a.at) && a.sensitive(r.literal())
	}) == ""
}

func (a access) warning() string {
	if a.kind == readRule {
		return a.at.String() + " may hold secrets, so opening it needs approval."
	}
	return "Other programs run what is in " + a.at.String() + ", so changing it needs approval."
}

func (a access) rule() string { return string(a.kind) + "(" + a.at.pattern() + ")" }

var (
	codeVariables = setOf(
		`IFS ENV HOME SHELL SHELLOPTS BASHOPTS PS4 ZDOTDIR GLOBIGNORE EXECIGNORE PWD OLDPWD VISUAL BROWSER
		CC CXX LD AR MAKE MAKEFILES RUSTC RUSTDOC GOENV GOROOT GOWORK GOTOOLCHAIN GOCACHEPROG GOAUTH LESSOPEN LESSCLOSE
		PYTHONSTARTUP PYTHONUSERBASE PYTHONWARNINGS PYTHONBREAKPOINT PERL5LIB PERL5DB PERLLIB RUBYLIB`)
	codeVariableStarts = strings.Fields(
		`LD_ DYLD_ GIT_ BASH_ SSH_ XDG_ NPM_ YARN_ PIP_ UV_ CARGO_ RUSTUP_ DOCKER_ BUNDLE_ BELAY_`)
	codeVariableEnds = strings.Fields(
		`PATH HOME FLAGS OPT OPTS OPTIONS WRAPPER PAGER EDITOR ASKPASS PROXY COMMAND CONFIG PLUGINS`)
)

// picksCode reports whether a variable can change which code a command runs.
func picksCode(name string) bool {
	upper := strings.ToUpper(name)
	if upper != name && !strings.HasPrefix(upper, "NPM_") && !strings.HasSuffix(upper, "_PROXY") {
		return false
	}
	return codeVariables[upper] ||
		slices.ContainsFunc(codeVariableStarts, func(start string) bool { return strings.HasPrefix(upper, start) }) ||
		slices.ContainsFunc(codeVariableEnds, func(end string) bool { return strings.HasSuffix(upper, end) })
}
