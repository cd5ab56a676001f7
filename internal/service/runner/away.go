package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"belay/internal/base/diag"
	"belay/internal/base/secret"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/core/session"
	"belay/internal/host/process"
	"belay/internal/store"
)

const awayTimeout = 30 * time.Second

// An awayMessage is the line of JSON that the user's away command reads.
type awayMessage struct {
	SessionID session.ID     `json:"session_id"`
	Title     string         `json:"title"`
	Project   string         `json:"project"`
	Status    listing.Status `json:"status"`
	Verdict   goal.Verdict   `json:"verdict,omitempty"`
	Reason    *goal.Reason   `json:"reason,omitempty"`
	Questions []string       `json:"questions"`
	Text      string         `json:"text"`
}

// An awayTeller runs the user's away command for each new alert of one run.
type awayTeller struct {
	runner  *Runner
	id      session.ID
	secrets *secret.Redactor
	told    string // the alert that the user knows of
}

// follow looks for alerts until the run ends.
func (t *awayTeller) follow(ctx context.Context) {
	ticker := time.NewTicker(5 * poll)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			t.tellIfNew(true)
		}
	}
}

// tellIfNew shows a failure in the session, since the user counts on being told.
func (t *awayTeller) tellIfNew(running bool) {
	s, err := t.runner.store.State(t.id)
	if err != nil || !s.Goal.Exists() {
		return
	}
	line := listing.Summarise(s, running)
	if line.Alert == t.told || running && s.Goal.Phase != goal.Active { // an ending is told once the run is over
		return
	}
	t.told = line.Alert
	cfg, _ := t.runner.settings.LastGood()
	if line.Alert == "" || cfg.Away.Command == "" {
		return
	}
	message := awayMessage{
		SessionID: s.ID, Title: s.Title, Project: line.Project, Status: line.Status, Verdict: line.Verdict,
		Reason: s.Goal.Reason, Questions: []string{}, Text: s.Title + ": " + line.Detail,
	}
	for _, q := range s.Unanswered() {
		message.Questions = append(message.Questions, q.ID)
	}
	if err := runAwayCommand(cfg.Away.Command, t.runner.settings.Home().Config, message); err != nil {
		text := t.secrets.Redact("Your away command failed, so you may not have been told: " + err.Error())
		_, err = t.runner.store.Update(s.ID, store.Appending(event.Caution{Text: text}))
		diag.Dropped("recording that the away command failed", err)
	}
}

// runAwayCommand runs it in Belay's home, where no agent can have put a program of the same name.
func runAwayCommand(command, home string, message awayMessage) error {
	input, err := json.Marshal(message)
	if err != nil {
		return err
	}
	launcher := process.NewLauncher(process.Options{Dir: home})
	defer launcher.Close()
	program := process.Program{Argv: process.Shell(command)}
	_, result, err := launcher.Ask(context.Background(), program, append(input, '\n'), awayTimeout)
	switch {
	case err != nil:
		return err
	case result.TimedOut:
		return fmt.Errorf("it was stopped after %s", awayTimeout)
	case result.ExitCode != 0:
		return fmt.Errorf("exit code %d. %s", result.ExitCode, session.TitleOf(strings.TrimSpace(result.Output)))
	}
	return nil
}
