package cli

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"belay/internal/extend/trust"
	"belay/internal/service/engine"
	"belay/internal/service/extensions"
	"belay/internal/service/view"
)

type extensionAction func(
	ctx context.Context, o extensions.Extensions, q extensions.ExtensionsQuery, args []string,
) (view.Extensions, error)

// extensionCommand builds a command about one project's extensions.
func (p *program) extensionCommand(
	use, short string, args cobra.PositionalArgs, act extensionAction, text func(terminal, view.Extensions),
) *cobra.Command {
	var q extensions.ExtensionsQuery
	cmd := command(use, short, args, func(ctx context.Context, e *engine.Engine, args []string) error {
		found, err := act(ctx, e.Extensions, q, args)
		if err != nil {
			return err
		}
		return p.show(found, func() {
			text(p.out, found)
			for _, problem := range found.Problems {
				p.err.printf("%s\n", problem.Message)
			}
		})
	})
	cmd.Flags().StringVar(&q.Workspace, "workspace", ".", "the project's `DIR`")
	return cmd
}

func (p *program) extensionCommands() []*cobra.Command {
	list := func(
		ctx context.Context, o extensions.Extensions, q extensions.ExtensionsQuery, _ []string,
	) (view.Extensions, error) {
		return o.List(ctx, q)
	}
	start := func(
		ctx context.Context, o extensions.Extensions, q extensions.ExtensionsQuery, _ []string,
	) (view.Extensions, error) {
		return o.StartServers(ctx, q)
	}
	set := func(approved bool) extensionAction {
		return func(
			ctx context.Context, o extensions.Extensions, q extensions.ExtensionsQuery, ids []string,
		) (view.Extensions, error) {
			change := extensions.TrustChange{ExtensionsQuery: q, Approved: approved}
			for _, id := range ids {
				change.IDs = append(change.IDs, trust.ID(id))
			}
			return o.Trust(ctx, change)
		}
	}
	return []*cobra.Command{
		group("hook", "See the commands that run at fixed points of the work",
			p.extensionCommand("list", "List hooks in the order in which they run", cobra.NoArgs, list,
				terminal.hooks)),
		group("skill", "See the skills that a new session would get",
			p.extensionCommand("list", "List skills, with those that are shadowed or invalid", cobra.NoArgs, list,
				terminal.skills)),
		group("subagent", "See the custom subagents that a new session would get",
			p.extensionCommand("list", "List them, with those that are shadowed or invalid", cobra.NoArgs, list,
				terminal.subagents)),
		group("mcp", "See, test and sign in to MCP servers",
			p.extensionCommand("list", "List servers, and start none", cobra.NoArgs, list, terminal.servers),
			p.extensionCommand("test", "Start the approved servers, and list their tools or errors", cobra.NoArgs,
				start, terminal.servers),
			p.extensionCommand("login NAME", "Sign in to a remote server, in a browser", one("NAME"), p.signIn,
				terminal.servers),
			p.extensionCommand("logout NAME", "Forget the tokens of a server, by its name or URL", one("NAME"), signOut,
				terminal.servers)),
		group("trust", "Approve what came with a repository or from another agent",
			p.extensionCommand("list", "List all that needs approval, each with its id", cobra.NoArgs, list,
				terminal.approvals),
			p.extensionCommand("approve ID...", "Approve these exact definitions", cobra.MinimumNArgs(1), set(true),
				terminal.approvals),
			p.extensionCommand("revoke ID...", "Take approvals back", cobra.MinimumNArgs(1), set(false),
				terminal.approvals)),
	}
}

func (t terminal) standing(s view.Standing, what string) {
	t.printf("%s\n    from %s\n", what, s.File)
	if s.Scripts != nil {
		t.printf("    with the present content of %s\n", strings.Join(s.Scripts, ", "))
	}
	if s.ID != "" && s.Approved {
		t.printf("    approved as %s\n", s.ID)
	} else if s.ID != "" {
		t.printf("    not approved: belay trust approve %s\n", s.ID)
	}
}

func (t terminal) hook(h view.HookRow) {
	t.standing(h.Standing, strings.TrimSpace("Hook "+string(h.Event)+" "+h.Matcher)+": "+h.Line())
	if h.Problem != "" {
		t.printf("    never runs: %s\n", h.Problem)
	}
	if h.Lapsed {
		t.printf("    changed since its approval, so its calls ask; to do without it: belay trust revoke %s\n", h.ID)
	}
}

func (t terminal) server(s view.ServerRow) {
	t.standing(s.Standing, "MCP server "+s.Name+" ("+string(s.State)+"): "+s.Runs)
	for _, name := range slices.Sorted(maps.Keys(s.Given)) {
		t.printf("    %s = %s\n", name, s.Given[name])
	}
	if s.SignedIn {
		t.printf("    signed in\n")
	}
	for _, line := range slices.Concat([]string{s.Error}, s.Notes, s.Tools) {
		if line != "" {
			t.block("    ", line)
		}
	}
	for _, name := range s.Prompts {
		t.printf("    /%s\n", name)
	}
}

func (t terminal) hooks(v view.Extensions) {
	for _, h := range v.Hooks {
		t.hook(h)
	}
	t.printf("Your own hooks: %s\n", v.HooksFile)
}

func (t terminal) servers(v view.Extensions) {
	for _, s := range v.Servers {
		t.server(s)
	}
	t.printf("Your own servers: %s\n", v.ServersFile)
}

func (t terminal) skills(v view.Extensions) {
	for _, s := range v.Skills {
		t.printf("%s %s  %s\n    %s\n", mark(s.Problem == ""), s.Name, cmp.Or(s.Path, s.Dir),
			cmp.Or(s.Problem, s.Description))
	}
	if len(v.Skills) == 0 {
		t.printf("There are no skills. " +
			"One is a file such as .belay/skills/NAME/SKILL.md, in the project or in your home.\n")
	}
}

func (t terminal) approvals(v view.Extensions) {
	for _, h := range v.Hooks {
		if h.ID != "" {
			t.hook(h)
		}
	}
	for _, s := range v.Servers {
		if s.ID != "" {
			t.server(s)
		}
	}
	for _, s := range v.Settings {
		t.standing(s.Standing, "Setting "+s.Name+": "+s.Value)
	}
	for _, r := range v.DenyRules {
		t.printf("Deny rule %s\n    from %s\n    %s\n", r.Rule, r.File, cmp.Or(r.Problem, "applies with no approval"))
	}
	if len(v.Files()) == 0 {
		t.printf("Nothing here needs approval.\n")
	}
}

func (t terminal) subagents(v view.Extensions) {
	for _, r := range v.Subagents {
		t.printf("%s %s  %s\n    %s\n", mark(r.Problem == ""), r.Name, r.File, cmp.Or(r.Problem, r.Description))
	}
	t.printf("Built in: worker, explorer and reviewer. " +
		"Add one as .belay/agents/NAME.md, in the project or in your home.\n")
}
