package view

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"belay/internal/extend/extension"
	"belay/internal/extend/instructions"
	"belay/internal/extend/trust"
)

// PersonalState says whether the user's instructions for another agent are sent.
type PersonalState string

// The states.
const (
	PersonalOffered  PersonalState = "offered" // the user has yet to answer
	PersonalUsed     PersonalState = "used"
	PersonalDeclined PersonalState = "declined"
)

// PersonalRow is the user's instructions for one other agent.
type PersonalRow struct {
	instructions.Personal
	State PersonalState `json:"state" enum:"offered,used,declined"`
}

// OfPersonal presents them with the user's answers.
func OfPersonal(found []instructions.Personal, answers trust.Answers) []PersonalRow {
	rows := []PersonalRow{}
	for _, personal := range found {
		row := PersonalRow{personal, PersonalOffered}
		if use, answered := answers[personal.Folder]; use {
			row.State = PersonalUsed
		} else if answered {
			row.State = PersonalDeclined
		}
		rows = append(rows, row)
	}
	return rows
}

// unused gathers all that was found and has no effect.
func (v Extensions) unused(s Survey) []extension.Unused {
	all := []extension.Unused{}
	add := func(file, reason string) {
		if one := (extension.Unused{File: file, Reason: reason}); reason != "" && !slices.Contains(all, one) {
			all = append(all, one)
		}
	}
	for _, row := range v.Personal {
		for _, file := range row.Files {
			if row.State != PersonalUsed {
				add(file, "It was written for another agent, and is sent only after `belay context personal --use`.")
			}
		}
	}
	for _, note := range s.Notes {
		add(s.locate(note.Path), note.Message)
	}
	for _, one := range v.Skills {
		add(one.File(), one.Problem)
	}
	for _, one := range v.Subagents {
		add(one.File, one.Problem)
	}
	for _, h := range v.Hooks {
		add(h.File, h.whyUnused(fmt.Sprintf("A %s hook", h.Event), h.Problem))
	}
	for _, server := range v.Servers {
		var problem string
		switch server.State {
		case "unusable":
			problem = server.Error
		case "shadowed":
			problem = "Another server has its name."
		}
		add(server.File, server.whyUnused("The MCP server "+server.Name, problem))
	}
	for _, setting := range v.Settings {
		add(setting.File, setting.whyUnused("The setting "+setting.Name, ""))
	}
	for _, rule := range v.DenyRules {
		add(rule.File, rule.Problem)
	}
	for _, problem := range v.Problems {
		add(problem.File, problem.Message)
	}
	return append(all, s.Unsupported...)
}

func (st Standing) whyUnused(what, problem string) string {
	switch {
	case problem != "":
		return what + " cannot be used. " + problem
	case !st.Approved:
		return what + " is not approved. See Settings, or `belay trust list`."
	default:
		return ""
	}
}

// locate returns the whole path of an instruction file.
func (s Survey) locate(name string) string {
	if rest, inHome := strings.CutPrefix(name, "~/"); inHome {
		return filepath.Join(s.Home, rest)
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(s.Project, name)
}
