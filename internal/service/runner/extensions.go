package runner

import (
	"strings"

	"belay/internal/core/event"
	"belay/internal/extend/extension"
	"belay/internal/extend/mcp"
	"belay/internal/extend/skill"
	"belay/internal/extend/trust"
)

// addExtensions gathers a run's hooks and starts its servers, if it is to have any.
func (b *agentBuilder) addExtensions() error {
	places := b.settings.Places(b.state.Project(), b.state.Workspace)
	kit := &extension.Kit{
		Found: extension.Found{Places: places}, Trust: b.settings.Trust(), Shell: b.shell(false),
		Shared: &extension.Servers{Hub: mcp.NewHub(mcp.Options{})},
	}
	b.agent.Kit = kit
	if b.request.Kind == event.ChecksRun || b.start.Scripted {
		return nil
	}
	approvals, err := kit.Trust.Load()
	if err != nil {
		return err
	}
	skills := b.request.skills
	if err := b.store.Blob(b.state.Context.Skills, &skills); err != nil {
		return err
	}
	kit.Found = extension.InUse(places, skills, approvals)
	for _, problem := range kit.Problems {
		if problem.OfHooks && kit.CountsOn(problem.Origin) {
			return problem.Err // the user may be counting on a hook to guard this work
		}
		b.cautions = append(b.cautions, problem.Err.Error())
	}
	b.cautions = append(b.cautions, kit.Unusable()...)
	if !b.start.Outside || b.agent.Models.Main != nil { // an outside agent has its own servers
		b.startServers(kit, approvals)
	}
	for _, server := range kit.Servers {
		b.agent.Secrets.Learn(server.Env)
		b.agent.Secrets.Learn(server.Headers)
		b.agent.Secrets.Learn(server.OAuth.Given())
	}
	return nil
}

func (b *agentBuilder) startServers(kit *extension.Kit, approvals trust.Approvals) {
	var waiting []string
	for _, server := range kit.Servers {
		if server.Source == extension.Project && !kit.Allows(approvals, server.Source, server.Subject()) {
			waiting = append(waiting, server.Name)
		}
	}
	if waiting != nil {
		b.cautions = append(b.cautions, "This project's MCP servers do not start until you approve them, "+
			"in Settings or with `belay trust list`: "+strings.Join(waiting, ", "))
	}
	var added []extension.Server
	for _, definition := range b.request.Servers {
		added = append(added, extension.Server{
			Definition: definition, Origin: extension.Origin{Source: extension.User},
		})
	}
	kit.Servers = append(added, kit.Servers...)
	b.acquired = b.servers.Acquire(kit.Shell.Dir, kit.Shell.Secrets, b.request.Servers)
	kit.Shared = b.acquired
	kit.Shared.Define(kit.Found)
}

// ServerPrompts lists the prompts of a workspace's MCP servers, if those have been started.
func (r *Runner) ServerPrompts(dir string) (prompts []skill.Skill) {
	for _, status := range r.servers.Status(dir) {
		for _, p := range status.Prompts {
			prompts = append(prompts,
				skill.Skill{Name: p.Name, Description: p.Description, Kind: skill.ServerPrompt, UserOnly: true})
		}
	}
	return prompts
}
