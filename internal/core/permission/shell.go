package permission

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// restrictsCommand reports whether a deny or ask rule covers any part of the command.
func (j *judge) restrictsCommand(r rule) bool {
	if !j.aboutCommand(r) {
		return false
	}
	return matchCommand(r.pattern, strings.TrimSpace(j.Subject)) ||
		slices.ContainsFunc(j.script.all, func(c command) bool {
			return matchCommand(r.pattern, c.bare()) || c.matches(r)
		})
}

func (j *judge) aboutCommand(r rule) bool {
	return r.kind == shellRule || r.kind == outsideRule && j.Unsandboxed
}

func (c command) matches(r rule) bool {
	return matchCommand(r.pattern, c.plain()) || matchCommand(r.pattern, c.source())
}

// needed is the kind of rule that allows the command. Where nothing is
// confined there is no sandbox to leave.
func (j *judge) needed() kind {
	if j.Unsandboxed && j.Sandboxed {
		return outsideRule
	}
	return shellRule
}

func (j *judge) mayAllow(r rule) bool {
	return r.kind == j.needed() || r.kind == outsideRule && j.Unsandboxed
}

// exactRule returns an allow rule that spells out the whole command line.
func (j *judge) exactRule() string {
	if j.script == nil || j.script.opaque {
		return ""
	}
	line := strings.TrimSpace(j.Subject)
	return j.allow.find(func(r rule) bool {
		return j.mayAllow(r) && r.pattern != "" && r.pattern == textEscaper.Replace(line)
	})
}

// commandRule returns a rule that allows the command line, or "". Each of its
// commands must be allowed or be harmless, and one at least be allowed.
func (j *judge) commandRule() string {
	if exact := j.exactRule(); exact != "" || j.script.opaque || j.script.unpredictable {
		return exact
	}
	used, missing := j.cover(j.script.commands)
	if len(missing) > 0 || slices.ContainsFunc(j.script.outputs, func(w word) bool { return !j.mayWrite(w) }) {
		return ""
	}
	return used
}

// cover returns one of the rules that allow commands, and those left over.
func (j *judge) cover(commands []command) (used string, missing []command) {
	for _, c := range commands {
		found := j.allow.find(func(r rule) bool { return j.mayAllow(r) && c.matches(r) })
		if found == "" && !c.transparent && !j.harmless(c) {
			missing = append(missing, c)
		}
		// A rule for a wrapper is a rule for what it wraps; one for find is not.
		if found == "" && c.transparent || c.program() == "find" {
			inner, left := j.cover(c.inner)
			missing = append(missing, left...)
			if found == "" {
				found = inner
			}
		}
		if used == "" {
			used = found
		}
	}
	return used, missing
}

func (j *judge) mayWrite(w word) bool {
	return w.fixed && j.foldersKnown && !slices.ContainsFunc(j.places(w.text), func(at place) bool {
		byMode := j.Mode == Auto && at.local != ""
		return !byMode && j.allow.find(func(r rule) bool { return r.allows(writeRule, at) }) == ""
	})
}

var (
	silent  = setOf(`echo true false : pwd sleep exit`)
	filters = setOf(`cat head tail wc cut tr nl grep egrep fgrep sort uniq`)
)

// harmless reports whether a command needs no rule of its own beside one that
// is allowed: it changes nothing unasked, and looks only at the workspace.
func (j *judge) harmless(c command) bool {
	name := c.words[0].text
	switch {
	case silent[name]:
		return true
	case name == "export": // quoted or wrapped, it is no assignment to the parser
		return !slices.ContainsFunc(c.words[1:], func(w word) bool {
			variable, _, _ := strings.Cut(w.text, "=")
			return !syntax.ValidName(variable) || picksCode(variable)
		})
	case !c.fixed():
		return false
	case name == "set":
		return slices.Contains([]string{
			"set -e", "set -eu", "set -x", "set -ex", "set -o pipefail", "set -eo pipefail", "set -euo pipefail",
		}, c.plain())
	case name == "printf":
		return !c.hasOption("v")
	case name == "tee":
		return !slices.ContainsFunc(c.words[1:], func(w word) bool { return w.text != "-a" && !j.mayWrite(w) })
	case name == "cd":
		return len(c.words) == 2 && len(c.operands()) == 1 && j.inside(c.words[1].text)
	case name == "sort" && c.hasOption("oT", "output", "compress-program", "files0-from", "temporary-directory"),
		name == "uniq" && (len(c.operands()) > 0 || slices.ContainsFunc(c.words, isDashes)),
		name == "wc" && c.hasOption("", "files0-from"),
		strings.HasSuffix(name, "grep") &&
			c.hasOption("rRdf", "recursive", "dereference-recursive", "directories", "file"):
		return false
	}
	return filters[name] &&
		(name == "tr" || !slices.ContainsFunc(c.read(), func(file word) bool { return !j.inside(file.text) })) &&
		!slices.ContainsFunc(j.script.inputs, func(w word) bool { return !j.inside(w.text) })
}

func isDashes(w word) bool { return strings.Trim(w.text, "-") == "" }

func (j *judge) inside(name string) bool {
	return j.foldersKnown && !slices.ContainsFunc(j.places(name), func(at place) bool { return at.local == "" })
}
