package replica

import (
	"context"
	"fmt"
	"strings"

	"belay/internal/base/disk"
	"belay/internal/host/git"
)

// carriedSettings say who commits, and which files Git compares and how. None names a program.
const carriedSettings = `^(user\.(name|email)|index\.sparse|status\.showuntrackedfiles|` +
	`submodule\.(active|.*\.(url|active|ignore))|` +
	`core\.(autocrlf|eol|filemode|symlinks|ignorecase|longpaths|excludesfile|attributesfile|sparsecheckout(cone)?))$`

// lfsSettings are what `git lfs install` writes. The original's own could name any program.
const lfsSettings = `[filter "lfs"]
	clean = git-lfs clean -- %f
	smudge = git-lfs smudge -- %f
	process = git-lfs filter-process
	required = true
`

// settings returns what the clone's config file takes from the original.
func (r *repository) settings(ctx context.Context) string {
	var text strings.Builder
	// It fails if there are none.
	carried, _ := git.Line(ctx, r.dir, "config", "--null", "--get-regexp", carriedSettings)
	for setting := range strings.SplitSeq(carried, "\x00") {
		name, value, hasValue := strings.Cut(setting, "\n")
		if name == "" {
			continue
		}
		if !hasValue {
			value = "true"
		}
		dot := strings.LastIndexByte(name, '.')
		section, subsection, hasSubsection := strings.Cut(name[:dot], ".")
		if hasSubsection {
			section += " " + quoteSetting(subsection)
		}
		fmt.Fprintf(&text, "[%s]\n\t%s = %s\n", section, name[dot+1:], quoteSetting(value))
	}
	if strings.Contains(disk.ReadInside(r.common, "config"), `[filter "lfs"]`) {
		text.WriteString(lfsSettings)
	}
	return text.String()
}

// joinSettings leaves out what `git init` wrote and is also carried. Git refuses to set a key that has two values.
func joinSettings(initial, carried string) string {
	var text strings.Builder
	for line := range strings.Lines(initial) {
		key, _, isSetting := strings.Cut(line, " = ")
		if !isSetting || !strings.Contains(carried, "[core]\n"+key+" = ") {
			text.WriteString(line)
		}
	}
	return text.String() + carried
}

func quoteSetting(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(text) + `"`
}
