package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"belay/internal/base/fault"
	"belay/internal/base/llm"
	"belay/internal/core/checkpoint"
	"belay/internal/core/goal"
	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/service/contexts"
	"belay/internal/service/files"
	"belay/internal/service/goals"
	"belay/internal/service/sessions"
	"belay/internal/service/settings"
	"belay/internal/service/shipping"
	"belay/internal/service/view"
)

type slashCommand struct {
	name, usage string
	run         func(c *chat, ctx context.Context, words string) error
}

func slashCommands() []slashCommand {
	return []slashCommand{
		{"/goal", "OBJECTIVE: work on it until the checks pass. Alone: where the goal stands", (*chat).goal},
		{"/check", "CMD: add a check for the next goal, in place of the project's usual ones", (*chat).addCheck},
		{"/diff", "show how the files have changed", (*chat).diff},
		{"/undo", "take the files back to before your last message that changed any", (*chat).undo},
		{"/model", "NAME: use another model", (*chat).model},
		{"/permissions", "MODE: read-only, ask, auto or full", (*chat).permissions},
		{"/ship", "[BRANCH]: put the work on a branch", (*chat).ship},
		{"/checkpoint", "[TITLE]: save a checkpoint", (*chat).checkpoint},
		{"/compact", "summarise the conversation to make room", func(c *chat, ctx context.Context, _ string) error {
			return c.began(c.engine.Sessions.Compact(ctx, c.id))
		}},
		{"/rename", "TITLE: give the session another title", (*chat).rename},
		{"/resume", "go on with the goal, or with what was cut off", (*chat).resume},
		{"/review", "have the changes reviewed", (*chat).review},
		{"/verify", "run the checks, with no model", func(c *chat, ctx context.Context, _ string) error {
			c.goalShown = 0
			return c.began(c.engine.Goals.Verify(ctx, c.id, goals.Verification{Permissions: c.work.Permissions}))
		}},
		{"/stop", "stop the work and its commands", (*chat).stop},
		{"/new", "begin another session", (*chat).startAfresh},
		{"/help", "show this", (*chat).help},
		{"/quit", "leave; a goal is paused", func(c *chat, _ context.Context, _ string) error {
			c.quit = true
			return nil
		}},
	}
}

func (c *chat) help(ctx context.Context, _ string) error {
	for _, command := range slashCommands() {
		c.err.printf("  %-13s %s\n", command.name, command.usage)
	}
	if skills := c.skills(ctx); skills != nil {
		c.err.printf("Yours: %s\n", strings.Join(skills, " "))
	}
	c.err.printf("Tab completes a /command or an @file. Alt-Enter, or \\ and Enter, begins a new line.\n" +
		"What you send while the agent works steers it. Ctrl-C stops it.\n")
	return nil
}

// skills returns the user's own commands, which come before Belay's.
func (c *chat) skills(ctx context.Context) (names []string) {
	list, _ := c.engine.Sessions.Invocables(ctx, c.id) // sending reports a session that cannot be read
	for _, skill := range list.Skills {
		names = append(names, "/"+skill.Name)
	}
	return names
}

func (c *chat) completions(ctx context.Context, word string, isFirst bool) (options []string) {
	begins := func(option string) bool { return strings.HasPrefix(option, word) }
	if query, isMention := strings.CutPrefix(word, "@"); isMention {
		found, _ := c.engine.Sessions.Files(ctx, c.id, sessions.MentionQuery{Text: query}) // then there are none
		for _, path := range found.Paths {
			options = append(options, "@"+path)
		}
		if !slices.ContainsFunc(options, begins) {
			return options
		}
	} else if isFirst && strings.HasPrefix(word, "/") {
		options = c.skills(ctx)
		for _, command := range slashCommands() {
			options = append(options, command.name)
		}
	}
	return slices.DeleteFunc(options, func(option string) bool { return !begins(option) })
}

func (c *chat) goal(ctx context.Context, objective string) error {
	if objective == "" {
		if c.latest.Goal == nil {
			return fault.New(fault.Invalid, "There is no goal. To set one: /goal OBJECTIVE")
		}
		c.err.goal(c.latest)
		return nil
	}
	in := goals.NewGoal{Work: c.work, Terms: goal.Terms{Objective: &objective}, Worktree: new(false)}
	if c.checks != nil {
		in.Checks = new(c.checks)
	} else if c.latest.Goal == nil { // else it keeps the last goal's
		query := contexts.FolderQuery{Path: c.latest.Project, Instructions: true}
		folder, err := c.engine.Instructions.InspectFolder(ctx, query)
		if err != nil {
			return err
		}
		in.Checks = &folder.SuggestedChecks
	}
	v, err := c.engine.Goals.Start(ctx, c.id, in)
	if err == nil {
		c.checks = nil
		c.err.printf(
			"Checks: %s\n",
			cmp.Or(strings.Join(goal.Commands(v.Goal.Checks), "; "), "none, so nothing proves it"),
		)
	}
	return c.began(v, err)
}

func (c *chat) addCheck(_ context.Context, command string) error {
	if command == "" {
		return fault.New(fault.Invalid, "Name a command that must exit 0: /check CMD")
	}
	c.checks = append(c.checks, command)
	c.err.printf("The next goal's checks: %s\n", strings.Join(c.checks, "; "))
	return nil
}

func (c *chat) diff(ctx context.Context, _ string) error {
	if c.latest.Files.Snapshot == "" {
		c.err.printf("Nothing has changed yet.\n")
		return nil
	}
	return c.showDiff(ctx, c.engine, c.id, files.Span{}, false)
}

// undo needs no yes, since it can itself be undone.
func (c *chat) undo(ctx context.Context, _ string) error {
	if c.working {
		return fault.New(fault.Busy, "The agent is at work. Stop it first.")
	}
	for ; len(c.turns) > 0; c.turns = c.turns[:len(c.turns)-1] {
		at := session.MomentAt(c.id, c.turns[len(c.turns)-1])
		changes, err := c.engine.Checkpoints.Changes(ctx, c.id, files.Span{From: at})
		if err != nil {
			return err
		}
		if len(changes.Files) == 0 {
			continue
		}
		label := checkpoint.Label{Title: "Before your message", Automatic: true}
		saved, err := c.engine.Checkpoints.Save(ctx, c.id, files.NewCheckpoint{Label: label, At: at})
		if err != nil {
			return err
		}
		v, err := c.engine.Checkpoints.Restore(ctx, saved.ID, files.RestoreOrder{Consent: files.Consent{Confirm: true}})
		if err == nil && len(v.Steps) == 0 {
			c.turns = c.turns[:len(c.turns)-1]
			c.err.printf("Nothing was undone: you changed these files last. /undo again goes further back, and "+
				"`belay session revert %s PATH --hunk N` undoes one part.\n", c.id)
		}
		return c.showRestoration(v, err)
	}
	return fault.New(fault.Invalid, "The agent has changed no file, so there is nothing to undo.")
}

func (c *chat) model(ctx context.Context, name string) error {
	if name != "" {
		if err := c.engine.Settings.CheckModel(name); err != nil {
			return err
		}
		c.work.Model = name
		c.warnIfUnlisted(ctx, name)
	}
	return c.showChoices(ctx)
}

func (c *chat) warnIfUnlisted(ctx context.Context, name string) {
	provider, id, _ := strings.Cut(name, ":")
	if provider == "acp" || provider == "pool" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	list, _ := c.engine.Settings.Models(ctx, settings.Connection{Name: provider}) // only for a hint
	if _, found := llm.FindListing(list.Models, id); id != "" && !found && len(list.Models) > 1 {
		c.err.printf("%s does not list %s. `belay provider models %[1]s` shows what it has.\n", provider, id)
	}
}

func (c *chat) permissions(ctx context.Context, mode string) error {
	if mode != "" {
		if err := permission.Mode(mode).Validate(); err != nil {
			return err
		}
		c.work.Permissions = permission.Mode(mode)
	}
	return c.showChoices(ctx)
}

func (c *chat) showChoices(ctx context.Context) error {
	if c.working {
		c.err.printf("Once this work has ended: ")
	}
	c.err.printf("%s\n", c.choices(ctx))
	return nil
}

func (c *chat) ship(ctx context.Context, branch string) error {
	c.err.screen.erase()
	c.err.screen.setRaw(false) // so that Ctrl-C can end a long hook
	shipped, err := c.engine.Shipping.Ship(ctx, c.id, shipping.ShipOrder{
		ShipTarget: shipping.ShipTarget{Branch: branch}, Permissions: c.work.Permissions,
		Progress: func(step string) { c.err.printf("%s…\n", step) },
	})
	if err == nil {
		c.err.shipment(shipped.Shipment)
	}
	return err
}

func (c *chat) checkpoint(ctx context.Context, title string) error {
	saved, err := c.engine.Checkpoints.Save(ctx, c.id, files.NewCheckpoint{Label: checkpoint.Label{Title: title}})
	if err == nil {
		c.err.printf("To come back to it: belay session restore %s\n", saved.ID)
	}
	return err
}

func (c *chat) rename(ctx context.Context, title string) error {
	_, err := c.engine.Sessions.Rename(ctx, c.id, sessions.RenameInput{Title: title})
	return err
}

func (c *chat) resume(ctx context.Context, _ string) error {
	if slices.Contains(c.latest.Controls, view.Resume) {
		return c.began(c.engine.Goals.Resume(ctx, c.id, goals.Resumption{Work: c.work}))
	}
	return c.began(c.engine.Sessions.Continue(ctx, c.id, c.work))
}

func (c *chat) review(ctx context.Context, _ string) error {
	err := c.began(c.engine.Reviews.Start(ctx, c.id, goals.NewReview{Work: c.work}))
	c.reviewing = err == nil
	return err
}

func (c *chat) stop(ctx context.Context, _ string) error {
	_, err := c.engine.Sessions.Stop(ctx, c.id)
	if err == nil {
		c.err.in(faint).printf("Stopped.\n")
	}
	return err
}

func (c *chat) startAfresh(ctx context.Context, _ string) error {
	if c.working {
		return fault.New(fault.Busy, "The agent is at work. Stop it first.")
	}
	if c.latest.Title == "" {
		return nil
	}
	c.work.Workspace, c.work.Model = c.latest.Project, cmp.Or(c.work.Model, c.latest.Model)
	return c.open(ctx, "")
}
