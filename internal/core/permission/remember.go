package permission

import (
	"slices"
	"strings"
)

// remember returns the first list of rules that is seen to allow the request.
func (j *judge) remember() []string {
	for _, rules := range j.candidates() {
		trial := *j
		trial.allow = slices.Concat(j.allow, parseRules(rules))
		if len(trial.allow) == len(j.allow)+len(rules) && trial.decide().Decision == Allow {
			return rules
		}
	}
	return nil
}

func (j *judge) candidates() [][]string {
	var files []string
	for _, a := range j.accesses {
		if a.guarded(j.allow) {
			files = appendNew(files, a.rule())
		}
	}
	switch j.Effect {
	case Execute:
		exact := []string{j.commandPattern(textEscaper.Replace(strings.TrimSpace(j.Subject)))}
		if len(files) > 0 { // approving one use of a secret opens it to no other
			return [][]string{exact}
		}
		return [][]string{j.commandRules(), exact}
	case Fetch:
		host, withPort := hostOf(j.Subject)
		if j.Private {
			host = withPort
		}
		return [][]string{{"web_fetch(" + textEscaper.Replace(host) + ")"}}
	case Read:
		return [][]string{files, {j.accesses[0].rule()}}
	case Call:
		return [][]string{{textEscaper.Replace(j.Tool)}}
	case Write:
		exact := appendNew(slices.Clone(files), j.accesses[0].rule())
		if len(files) > 0 {
			return [][]string{files, exact}
		}
		return [][]string{{"write(**)"}, exact}
	}
	return [][]string{files}
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

func (j *judge) commandPattern(pattern string) string {
	return string(j.needed()) + "(" + pattern + ")"
}

// commandRules has a rule for each command that lacks one, or is nil if one of
// them is safe only as a part of this very line.
func (j *judge) commandRules() (rules []string) {
	used, missing := j.cover(j.script.commands)
	if used == "" && len(missing) == 0 {
		missing = j.script.commands[:min(1, len(j.script.commands))]
	}
	for _, c := range missing {
		switch prefix := c.prefix(); {
		case prefix != "":
			rules = appendNew(rules, j.commandPattern(textEscaper.Replace(prefix)+" *"))
		case c.fixed() && !c.hasInput:
			rules = appendNew(rules, j.commandPattern(textEscaper.Replace(c.source())))
		default:
			return nil
		}
	}
	return rules
}

// prefixes are the starts of commands whose further arguments do not change
// what kind of thing they do. Any other command is remembered exactly.
var prefixes = func() map[string]bool {
	set := setOf(`ls pwd echo which wc diff stat du df tree mkdir pytest mypy pyright tsc eslint prettier jest vitest
		gofmt goimports staticcheck rustfmt black flake8 shellcheck rspec rubocop phpunit ctest`)
	for program, subcommands := range map[string]string{
		"go":            "test build vet fmt list doc version",
		"go mod":        "tidy download verify graph why",
		"cargo":         "test build check clippy fmt doc bench tree",
		"git":           "status diff log show blame add commit rev-parse ls-files",
		"npm":           "test ci ls outdated",
		"pnpm":          "test build lint",
		"yarn":          "test build lint",
		"bun":           "test",
		"deno":          "test check lint fmt",
		"dotnet":        "test build",
		"swift":         "test build",
		"ruff":          "check format",
		"golangci-lint": "run fmt",
		"docker":        "ps images logs",
		"gh pr":         "view list diff checks",
		"gh issue":      "view list",
		"python -m":     "pytest unittest mypy",
		"python3 -m":    "pytest unittest mypy",
		"uv run":        "pytest mypy",
		"npx":           "tsc eslint prettier jest vitest",
	} {
		for subcommand := range strings.FieldsSeq(subcommands) {
			set[program+" "+subcommand] = true
		}
	}
	return set
}()

// taskRunners are followed by the name of one of the project's own tasks.
var taskRunners = map[string]bool{"npm run": true, "pnpm run": true, "yarn run": true, "bun run": true}

func (c command) prefix() string {
	previous := ""
	for n := 1; n <= min(3, len(c.words)); n++ {
		start := command{words: c.words[:n]}
		text := start.plain()
		if start.fixed() && (prefixes[text] || taskRunners[previous] && !strings.HasPrefix(c.words[n-1].text, "-")) {
			return text
		}
		previous = text
	}
	return ""
}

// RulesToAllow returns the rules that are lacking for commands that begin with one of starts,
// and for the exact commands, to run unasked.
func (p Policy) RulesToAllow(starts, exact []string) (rules []string) {
	verdictOn := func(command string) Verdict {
		p.Grants = rules
		return p.Decide(Request{Tool: "shell", Effect: Execute, Subject: command})
	}
	for _, start := range starts {
		if verdict := verdictOn(start); verdict.Decision == AskUser && !verdict.Firm {
			rules = append(rules, "shell("+textEscaper.Replace(start)+" *)")
		}
	}
	for _, command := range exact {
		rules = append(rules, verdictOn(command).Remember...)
	}
	return rules
}
