package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"belay/internal/base/diag"
	"belay/internal/base/disk"
	"belay/internal/base/fault"
	"belay/internal/base/userfile"
	"belay/internal/core/goal"
	"belay/internal/core/session"
	"belay/internal/host/picture"
	"belay/internal/service/engine"
	"belay/internal/service/runner"
	"belay/internal/service/sessions"
	"belay/internal/service/view"
)

// chat is a conversation in the terminal.
type chat struct {
	*follower
	work      runner.Work // for the next run
	checks    []string    // for the next goal; nil for the project's usual ones
	working   bool        // as the user last saw it
	turns     []int       // the positions of the user's messages that /undo has yet to go back over
	reviewing bool
	goalShown int // the revision
	quit      bool
	warned    bool // that the next Ctrl-C quits
}

func (p *program) chatCommand() *cobra.Command {
	var id session.ID
	var w runner.Work
	cmd := &cobra.Command{Use: "chat [--continue]", Short: "Talk with the agent in this terminal", Args: cobra.NoArgs}
	choose := sessionFlags(cmd, &id, &w)
	cmd.RunE = withEngine(true, func(ctx context.Context, e *engine.Engine, _ []string) error {
		if p.json {
			return fault.New(fault.Invalid, "A chat has no JSON. Use `belay run --json`.")
		}
		if err := choose(ctx, e); err != nil {
			return err
		}
		p.out = p.err
		c := &chat{follower: &follower{program: p, engine: e, isGoal: true, streams: true}, work: here(w, id)}
		c.onItem = c.noteTurn
		return c.run(ctx, id)
	})
	cmd.Long = "Talk with the agent. /help lists the commands and the keys."
	workFlags(cmd, &w)
	return cmd
}

// sessionFlags adds --session and --continue, and returns what turns the latter into the former.
func sessionFlags(cmd *cobra.Command, id *session.ID, w *runner.Work) func(context.Context, *engine.Engine) error {
	cmd.Flags().StringVar((*string)(id), "session", "", "go on in the session with this `ID`")
	last := cmd.Flags().BoolP("continue", "c", false, "go on in this folder's last session")
	cmd.MarkFlagsMutuallyExclusive("session", "continue")
	return func(_ context.Context, e *engine.Engine) (err error) {
		if *last {
			*id, err = e.Sessions.Last(cmp.Or(w.Workspace, "."))
			w.Workspace = "" // it may be in a worktree of that folder
		}
		return err
	}
}

func (c *chat) run(ctx context.Context, id session.ID) error {
	if err := c.open(ctx, id); err != nil {
		return err
	}
	defer c.close(context.WithoutCancel(ctx))
	history, _ := c.engine.Sessions.Typed(c.latest.Project) // it can do without
	c.err.screen.takeKeys(history)
	if editor := c.err.screen.editor; editor != nil {
		editor.complete = func(word string, isFirst bool) []string { return c.completions(ctx, word, isFirst) }
	}
	for !c.quit {
		keys, pause := typedKeys(), time.Second // another process may be writing to the session
		if c.working {
			pause = progressEvery / 2
		}
		if c.working && !stdinIsTerminal() && c.asker.shown == nil { // piped lines wait their turn
			keys = nil
		}
		select {
		case <-ctx.Done():
			c.exit = exitInterrupted
			return nil
		case sent, open := <-keys:
			if !open { // the terminal has gone, or the input has ended
				c.asker = asker{deaf: true}
				return c.follow(ctx, c.engine.Sessions.Done(c.id))
			}
			for _, e := range c.entries(sent) {
				c.report(c.take(ctx, e))
			}
		case <-time.After(pause):
		}
		if err := c.refresh(ctx); err != nil {
			return err
		}
	}
	return nil
}

// report shows an error, which does not end a chat.
func (c *chat) report(err error) {
	if err != nil {
		c.err.in(red).block("", err.Error())
	}
}

// open begins with a session, or with a new one.
func (c *chat) open(ctx context.Context, id session.ID) (err error) {
	if id == "" {
		c.latest, err = c.engine.Sessions.Create(ctx, c.work.Workspace)
	} else {
		c.latest, err = c.engine.Sessions.Get(ctx, id)
	}
	if err != nil {
		return err
	}
	c.id, c.seen, c.turns, c.working, c.work.Workspace = c.latest.SessionID, 0, nil, c.latest.Running, ""
	var items []view.Item
	err = eachItem(ctx, c.engine, c.id, &c.seen, func(item view.Item) {
		c.noteTurn(item)
		items = append(items, item)
	})
	const recalled = 30
	for _, item := range items[max(0, len(items)-recalled):] {
		if id != "" {
			c.err.item(item)
		}
	}
	c.err.in(faint).printf("%s · %s · /help for commands\n", c.latest.Workspace.Path, c.choices(ctx))
	if err != nil {
		return err
	}
	return c.present(ctx)
}

// choices names the model and the mode that the next message gets.
func (c *chat) choices(ctx context.Context) string {
	setup, _ := c.engine.Settings.Get(ctx) // sending reports broken settings
	model := cmp.Or(c.work.Model, c.latest.Model, setup.Model, "no model yet: choose one with /model")
	return model + " · " + string(cmp.Or(c.work.Permissions, c.latest.Permissions))
}

func (c *chat) noteTurn(item view.Item) {
	if item.Kind == view.UserItem || item.Action == goal.Create {
		c.turns = append(c.turns, item.Seq)
	}
}

// close leaves no session in which nothing was said.
func (c *chat) close(ctx context.Context) {
	c.err.screen.release()
	if v, err := c.engine.Sessions.Get(ctx, c.id); err == nil && v.Title == "" {
		_, err = c.engine.Sessions.Delete(ctx, c.id)
		diag.Dropped("deleting an empty session", err)
	} else {
		c.err.in(faint).printf("To go on: belay chat --session %s\n", c.id)
	}
}

func (c *chat) take(ctx context.Context, e entry) error {
	warned := c.warned
	c.warned = false
	switch {
	case e.kind == pressedCtrlC && c.working:
		return c.stop(ctx, "")
	case e.kind == pressedCtrlC && !warned:
		c.warned = true
		c.err.in(faint).printf("Ctrl-C again, or Ctrl-D, quits.\n")
	case e.kind == pressedCtrlC, e.kind == pressedCtrlD:
		c.quit = true
	default:
		return c.say(ctx, e.text)
	}
	return nil
}

// say takes a line: an answer, a command, or a message.
func (c *chat) say(ctx context.Context, text string) error {
	name, words := cutWord(text)
	if at := slices.IndexFunc(slashCommands(), func(s slashCommand) bool { return s.name == name }); at >= 0 &&
		!slices.Contains(c.skills(ctx), name) {
		c.err.in(bold).block(inputMark, text)
		return slashCommands()[at].run(c, ctx, words)
	}
	if c.asker.takes(text) {
		c.asker.answered = nil
		err := c.answer(ctx, text)
		if q := c.asker.answered; err == nil && q != nil && q.Continues {
			return c.began(c.engine.Sessions.Continue(ctx, c.id, c.work))
		}
		return err
	}
	if strings.TrimSpace(text) == "" {
		return nil
	}
	if isCommandName(name) && !slices.Contains(c.skills(ctx), name) {
		return fault.New(fault.Invalid, "There is no command %s. /help lists them.", name)
	}
	message := sessions.Message{Text: text, Attachments: mentioned(text, c.latest.Workspace.Path)}
	if !c.working {
		message.Work = c.work
	}
	return c.began(c.engine.Sessions.Send(ctx, c.id, message))
}

// isCommandName tells /name from a path.
func isCommandName(word string) bool {
	name, found := strings.CutPrefix(word, "/")
	return found && name != "" && !strings.ContainsAny(name, "/.")
}

func cutWord(text string) (first, rest string) {
	text = strings.TrimSpace(text)
	if at := strings.IndexFunc(text, unicode.IsSpace); at >= 0 {
		return text[:at], strings.TrimSpace(text[at:])
	}
	return text, ""
}

// mentioned reads the files that a message names with @. One that is too large to go with it is only named.
func mentioned(text, dir string) (attachments []sessions.Attachment) {
	const most, largestText = 10, 24 << 10
	for word := range strings.FieldsSeq(text) {
		name, isMention := strings.CutPrefix(strings.TrimRight(word, ".,;:!?)"), "@")
		if !isMention || len(attachments) == most {
			continue
		}
		a, err := sessions.ReadAttachment(disk.Abs(dir, name))
		_, notText := userfile.Decode(name, a.Data)
		if err == nil && (picture.Is(a.Data) || notText == nil && len(a.Data) <= largestText) {
			attachments = append(attachments, sessions.Attachment{Name: name, Data: a.Data})
		}
	}
	return attachments
}

// began notes that an operation has started work.
func (c *chat) began(_ view.Session, err error) error {
	if err == nil && !c.working {
		c.working, c.since = true, time.Now()
		c.work.Allow = nil // they are granted
	}
	return err
}

// refresh shows what is new, and how work has ended.
func (c *chat) refresh(ctx context.Context) error {
	running := c.engine.Sessions.Done(c.id) != nil || c.engine.Sessions.IsBusy(c.id)
	if err := c.progress(ctx); err != nil {
		return err
	}
	if c.working && !running {
		if err := c.present(ctx); err != nil {
			return err
		}
		c.rested(ctx)
	}
	if running && !c.working {
		c.since = time.Now()
	}
	c.working = running
	c.draw(running)
	return nil
}

// rested says what the activity has not.
func (c *chat) rested(ctx context.Context) {
	switch v := c.latest; {
	case c.reviewing:
		c.report(c.showReview(c.engine.Reviews.Get(ctx, c.id)))
	case v.Goal != nil && v.Goal.Revision != c.goalShown:
		c.err.goal(v)
		c.goalShown = v.Goal.Revision
	}
	c.reviewing = false
	c.err.printf("\n")
}
