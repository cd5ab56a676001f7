package acpserver

import (
	"strconv"
	"strings"

	acp "github.com/coder/acp-go-sdk"

	"belay/internal/base/fault"
	"belay/internal/base/text"
	"belay/internal/core/goal"
)

const goalUsage = `[--check "CMD"]... [--rounds N] OBJECTIVE`

func (t *thread) commands() acp.SessionUpdate {
	command := func(name, description, hint string) acp.AvailableCommand {
		return acp.AvailableCommand{
			Name: name, Description: description,
			Input: &acp.AvailableCommandInput{Unstructured: &acp.UnstructuredCommandInput{Hint: hint}},
		}
	}
	all := []acp.AvailableCommand{
		command("goal", "Work on an objective until its checks pass", goalUsage+", or resume, pause or status"),
	}
	skills, _ := t.engine.Sessions.Skills(t.id) // the first prompt reports a failure
	for _, s := range skills {
		if !s.ModelOnly && s.Name != "goal" {
			all = append(all, command(s.Name, s.Description, "anything to add"))
		}
	}
	return acp.SessionUpdate{AvailableCommandsUpdate: &acp.SessionAvailableCommandsUpdate{AvailableCommands: all}}
}

var (
	goalCommand = text.LazyRegexp(`(?s)^\s*/goal(?:\s+(.*?))?\s*$`)
	// A value is one word, or is quoted as in a shell. Nothing in it is expanded.
	goalFlag = text.LazyRegexp(
		`(?s)^--(check|rounds)(?:=|\s+)(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|“([^”]*)”|([^\s"'“]\S*))(?:\s+|$)`)
	doubleQuoted = strings.NewReplacer(`\"`, `"`, `\\`, `\`)
)

// termsOf reads the flags of /goal. The objective is the rest, as it was typed.
func termsOf(arguments string) (terms goal.Terms, err error) {
	var checks []string
	for strings.HasPrefix(arguments, "--") {
		m := goalFlag().FindStringSubmatch(arguments)
		if m == nil {
			return terms, fault.New(fault.Invalid,
				"%s is unknown, or lacks its value or a closing quote. Write /goal %s.", strings.Fields(arguments)[0],
				goalUsage)
		}
		value := doubleQuoted.Replace(m[2]) + m[3] + m[4] + m[5]
		arguments = arguments[len(m[0]):]
		if m[1] == "check" {
			checks, terms.Checks = append(checks, value), &checks
			continue
		}
		rounds, err := strconv.Atoi(value)
		if err != nil {
			return terms, fault.New(fault.Invalid, "--rounds takes a number, and %q is not one.", value)
		}
		terms.Rounds = &rounds
	}
	terms.Objective = &arguments
	return terms, nil
}
