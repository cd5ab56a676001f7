package view

import (
	"maps"
	"path/filepath"
	"slices"

	"belay/internal/extend/extension"
	"belay/internal/extend/hook"
	"belay/internal/extend/instructions"
	"belay/internal/extend/mcp"
	"belay/internal/extend/role"
	"belay/internal/extend/skill"
	"belay/internal/extend/trust"
)

// Survey is all that was found for a project.
type Survey struct {
	extension.Found
	Skills      []skill.Skill
	Roles       []role.Role
	Settings    []extension.Setting
	Approvals   trust.Approvals
	Logins      *mcp.Logins
	Personal    []PersonalRow
	Notes       []instructions.Note
	Unsupported []extension.Unused
}

// Extensions is the hooks, skills, MCP servers and settings that bear on a project.
type Extensions struct {
	Hooks     []HookRow            `json:"hooks" doc:"In the order in which they run."`
	Skills    []skill.Skill        `json:"skills" doc:"Without their bodies."`
	Subagents []role.Role          `json:"subagents" doc:"The custom ones, without their prompts."`
	Servers   []ServerRow          `json:"servers"`
	Settings  []SettingRow         `json:"settings" doc:"Those of the project's own that have an effect."`
	DenyRules []extension.DenyRule `json:"deny_rules" doc:"From Claude Code's settings. They need no approval."`
	Problems  []FileProblem        `json:"problems"`
	Waiting   int                  `json:"waiting" doc:"How many of the project's own await approval."`

	Personal []PersonalRow      `json:"personal" doc:"The user's instructions for other agents."`
	Unused   []extension.Unused `json:"unused" doc:"All that was found and has no effect, with the reason."`

	HooksFile   string `json:"hooks_file" doc:"Where the user's own hooks go."`
	ServersFile string `json:"servers_file"`
}

// Standing is where something comes from, and whether it may be used.
type Standing struct {
	Source   extension.Source `json:"source" enum:"user,project,imported,skill" doc:"Imported: in another agent's settings."`
	File     string           `json:"file"`
	ID       trust.ID         `json:"id,omitempty" doc:"Of this exact definition; absent if it needs no approval, or cannot be used."`
	Approved bool             `json:"approved"`
	Scripts  []string         `json:"scripts,omitempty" doc:"Files of the workspace whose content is part of the approval."`
}

// HookRow is one hook.
type HookRow struct {
	Standing
	hook.Hook
	FromProject bool   `json:"from_project,omitempty" doc:"Its file came with the project."`
	Lapsed      bool   `json:"lapsed,omitempty" doc:"It has changed since its approval, which can be revoked."`
	Skill       string `json:"skill,omitempty" doc:"It applies once this has been used."`
}

// ServerRow is one MCP server.
type ServerRow struct {
	Standing
	Name  string            `json:"name"`
	Runs  string            `json:"runs" doc:"Its command line or URL."`
	Given map[string]string `json:"given,omitempty" doc:"Its variables and headers. Values are shown only for a project's, where they are part of what is approved."`
	State mcp.State         `json:"state" enum:"unapproved,unusable,shadowed,stopped,starting,ready,failed"`
	Error string            `json:"error,omitempty"`
	Notes []string          `json:"notes,omitempty"`
	Tools []string          `json:"tools,omitempty"`

	Prompts   []string `json:"prompts,omitempty" doc:"Each can be sent as /name."`
	CanSignIn bool     `json:"can_sign_in,omitempty" doc:"It is remote, and has no Authorization header of its own."`
	SignedIn  bool     `json:"signed_in,omitempty"`
}

// SettingRow is one of a project's settings.
type SettingRow struct {
	Standing
	extension.Setting
}

// FileProblem is a file that cannot be read.
type FileProblem struct {
	File    string `json:"file"`
	Message string `json:"message"`
}

// OfExtensions presents a survey, with the servers that this process runs.
func OfExtensions(s Survey, statuses []mcp.Status) Extensions {
	v := Extensions{
		Hooks: []HookRow{}, Skills: []skill.Skill{}, Subagents: []role.Role{}, Servers: []ServerRow{},
		Settings: []SettingRow{}, Problems: []FileProblem{},
		DenyRules:   append([]extension.DenyRule{}, s.DenyRules...),
		HooksFile:   filepath.Join(s.Belay, extension.HooksFile),
		ServersFile: filepath.Join(s.Belay, extension.ServersFile),
	}
	standing := func(source extension.Source, subject trust.Subject, problem string) Standing {
		st := Standing{Source: source, File: subject.File, Approved: !source.NeedsApproval()}
		if !st.Approved && problem == "" {
			st.ID, st.Scripts = subject.ID(s.Folders())
			st.Approved = s.Approvals[st.ID] != ""
			if !st.Approved && source == extension.Project {
				v.Waiting++
			}
		}
		return st
	}
	for _, h := range s.Hooks {
		row := HookRow{Standing: standing(h.Source, h.Subject(), h.Problem), Hook: h.Hook, Skill: h.Skill}
		row.FromProject, row.Lapsed = s.Brings(h.Origin), row.ID != "" && h.Guards() && s.HasLapsed(s.Approvals, h)
		if row.FromProject && h.Source == extension.Imported && row.ID != "" && !row.Approved {
			v.Waiting++
		}
		v.Hooks = append(v.Hooks, row)
	}
	running := s.Running(s.Approvals)
	for _, server := range s.Servers {
		chosen := slices.ContainsFunc(running, func(r extension.Server) bool {
			return r.Name == server.Name && r.File == server.File
		})
		row := serverRow(server, standing(server.Source, server.Subject(), server.Problem), chosen, statuses)
		address := mcp.Address(server.Definition, mcp.Options{Dir: s.Workspace})
		row.CanSignIn, row.SignedIn = chosen && address != "", s.Logins.Has(address)
		v.Servers = append(v.Servers, row)
	}
	for _, setting := range s.Settings {
		v.Settings = append(v.Settings, SettingRow{
			standing(extension.Project, setting.Subject(s.Project), ""), setting,
		})
	}
	for _, found := range s.Skills {
		found.Body, found.Hooks = "", nil
		v.Skills = append(v.Skills, found)
	}
	for _, found := range s.Roles {
		found.Prompt = ""
		v.Subagents = append(v.Subagents, found)
	}
	for _, problem := range s.Problems {
		v.Problems = append(v.Problems, FileProblem{problem.File, problem.Err.Error()})
	}
	v.Problems = slices.Compact(v.Problems)
	v.Personal = s.Personal
	v.Unused = v.unused(s)
	return v
}

func serverRow(server extension.Server, standing Standing, chosen bool, statuses []mcp.Status) ServerRow {
	row := ServerRow{
		Standing: standing, Name: server.Name, Runs: server.Describe(), Given: map[string]string{}, State: "stopped",
		Error: server.Problem,
	}
	maps.Copy(row.Given, server.Env)
	maps.Copy(row.Given, server.Headers)
	maps.Copy(row.Given, server.OAuth.Given())
	for name := range row.Given {
		if !server.FromProject {
			row.Given[name] = "…"
		}
	}
	switch i := slices.IndexFunc(statuses, func(s mcp.Status) bool { return s.Name == server.Name }); {
	case server.Problem != "":
		row.State = "unusable"
	case !standing.Approved:
		row.State = "unapproved"
	case !chosen:
		row.State = "shadowed"
	case i >= 0:
		row.State = statuses[i].State
		row.Error = statuses[i].Error
		row.Notes = statuses[i].Notes
		row.Tools = statuses[i].Tools
		for _, p := range statuses[i].Prompts {
			row.Prompts = append(row.Prompts, p.Name)
		}
	}
	return row
}

// Files maps each ID that can be approved to the file that defines it.
func (v Extensions) Files() map[trust.ID]string {
	files := map[trust.ID]string{}
	for _, row := range v.Hooks {
		files[row.ID] = row.File
	}
	for _, row := range v.Servers {
		files[row.ID] = row.File
	}
	for _, row := range v.Settings {
		files[row.ID] = row.File
	}
	delete(files, "")
	return files
}
