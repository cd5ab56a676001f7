package cli

import (
	"bufio"
	"context"
	"os"
	"strings"

	"belay/internal/engine"
	"belay/internal/fault"
	"belay/internal/question"
	"belay/internal/view"
)

// asker puts questions to the person at the terminal. Any other process may
// answer first.
type asker struct {
	lines <-chan string // nil until the first question; closed when input ends
	shown *view.Question
}

var replies = map[string]question.Decision{
	"y": question.Once, "yes": question.Once, "s": question.Session, "session": question.Session,
	"a": question.Always, "always": question.Always, "n": question.Deny, "no": question.Deny,
}

func (a *asker) present(t terminal, open []view.Question) {
	if len(open) == 0 {
		a.shown = nil
		return
	}
	if a.shown != nil && a.shown.ID == open[0].ID {
		return
	}
	a.shown = &open[0]
	t.question(*a.shown)
	a.prompt(t)
	if a.lines == nil {
		a.lines = readLines()
	}
}

func (a *asker) prompt(t terminal) {
	if rules := a.shown.Approval.Remember; len(rules) > 0 {
		t.printf("Allow? y: once; s: %s for this session; a: that always, in this project; n [reason]: no > ", strings.Join(rules, " and "))
	} else {
		t.printf("Allow? y: once; n [reason]: no > ")
	}
}

func (a *asker) answer(ctx context.Context, e *engine.Engine, t terminal, line string) error {
	if a.shown == nil {
		return nil
	}
	word, reason, _ := strings.Cut(strings.TrimSpace(line), " ")
	decision, understood := replies[strings.ToLower(word)]
	if !understood {
		a.prompt(t)
		return nil
	}
	_, err := e.Questions.Answer(ctx, a.shown.ID, engine.Response{Content: &question.Answer{Decision: decision, Reason: strings.TrimSpace(reason)}})
	if code := fault.CodeOf(err); code == fault.Conflict || code == fault.Invalid {
		t.printf("%s\n", err)
		return nil
	}
	return err
}

func readLines() <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(os.Stdin); scanner.Scan(); {
			lines <- scanner.Text()
		}
	}()
	return lines
}
