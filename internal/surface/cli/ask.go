package cli

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"belay/internal/base/fault"
	"belay/internal/core/question"
	"belay/internal/service/engine"
	"belay/internal/service/sessions"
	"belay/internal/service/view"
)

// skip is what declines a form at any of its fields.
const skip = "/decline"

// asker puts questions to the person at the terminal. Any other process may
// answer first.
type asker struct {
	shown    *view.Question
	answered *view.Question // the last that was
	deaf     bool           // input has ended, and nothing more is asked

	field  int // of the form, which is filled in one line at a time
	values map[string]any
}

var replies = map[string]question.Decision{
	"y": question.Once, "yes": question.Once, "s": question.Session, "session": question.Session,
	"a": question.Always, "always": question.Always, "n": question.Deny, "no": question.Deny,
}

func decisionOf(word string) question.Decision {
	return replies[strings.ToLower(strings.TrimRight(word, ",.:;!"))]
}

func (a *asker) present(t terminal, open []view.Question) {
	if a.shown != nil && slices.ContainsFunc(open, func(q view.Question) bool { return q.ID == a.shown.ID }) {
		return
	}
	a.shown = nil
	if len(open) == 0 || a.deaf {
		return
	}
	a.shown, a.field, a.values = &open[0], 0, map[string]any{}
	t.asks(*a.shown)
	if a.shown.PutOff && a.shown.Waiting {
		t.printf("The work goes on without it meanwhile.\n")
	}
	a.prompt(t)
}

func (a *asker) prompt(t terminal) {
	switch q := a.shown; {
	case q.Form != nil && len(q.Form.Fields) == 0:
		t.prompt("Enter accepts; %s refuses", skip)
	case q.Form != nil:
		t.field(q.Form.Fields[a.field], q.Form.Message)
		t.prompt("(%s refuses)", skip)
	case len(q.Approval.Remember) > 0:
		t.prompt("Allow? y: once; s: %s for this session; a: that always, in this project; n [reason]: no",
			strings.Join(q.Approval.Remember, " and "))
	default:
		t.prompt("Allow? y: once; n [reason]: no")
	}
}

// takes reports whether a line is for the question that is shown. Only the bare word allows a
// call: a message that happens to begin with "a" or "yes" must not.
func (a *asker) takes(line string) bool {
	if a.shown == nil {
		return false
	}
	word, rest := cutWord(line)
	decision := decisionOf(word)
	return a.shown.Form != nil || word == "" || word == skip || decision == question.Deny ||
		decision != "" && rest == ""
}

func (a *asker) answer(ctx context.Context, e *engine.Engine, t terminal, line string) error {
	if a.shown == nil {
		return nil
	}
	response, whole := sessions.Response{Decline: true}, true
	line = strings.TrimSpace(line)
	if line != skip {
		var content any
		content, whole = a.take(t, line)
		response.Decline = false
		response.Content, _ = json.Marshal(content) // it holds only what JSON can
	}
	if !whole {
		a.prompt(t)
		return nil
	}
	answered, err := e.Questions.Answer(ctx, a.shown.ID, response)
	a.shown = nil
	if err == nil {
		a.answered = &answered
	}
	if code := fault.CodeOf(err); code == fault.Conflict || code == fault.Invalid {
		t.printf("%s\n", err)
		return nil
	}
	return err
}

// take reads one line, and returns the answer's content once that is whole.
func (a *asker) take(t terminal, line string) (content any, whole bool) {
	form := a.shown.Form
	if form == nil {
		word, reason, _ := strings.Cut(line, " ")
		decision := decisionOf(word)
		return question.Answer{Decision: decision, Reason: strings.TrimSpace(reason)}, decision != "" && a.takes(line)
	}
	if len(form.Fields) == 0 {
		return a.values, true
	}
	field := form.Fields[a.field]
	a.values[field.Name] = typed(field, line)
	alone, _ := json.Marshal(map[string]any{field.Name: a.values[field.Name]})
	if _, err := (question.Form{Fields: []question.Field{field}}).Check(alone); err != nil {
		t.printf("%s\n", fault.ReplyFor(err).Error.Fields[field.Name])
		return nil, false
	}
	a.field++
	return a.values, a.field == len(form.Fields)
}

// typed turns a line into a field's kind of value, if it can be read as one.
func typed(field question.Field, line string) any {
	option := func(word string) string {
		word = strings.TrimSpace(word)
		for i, o := range field.Options {
			if word == strconv.Itoa(i+1) || strings.EqualFold(word, o.Title) {
				return o.Value
			}
		}
		return word
	}
	truth, isTruth := map[string]bool{
		"y": true, "yes": true, "true": true, "n": false, "no": false, "false": false,
	}[strings.ToLower(line)]
	var number float64
	switch {
	case line == "":
		return field.Default
	case field.Type == "array":
		var chosen []string
		for word := range strings.SplitSeq(line, ",") {
			chosen = append(chosen, option(word))
		}
		return chosen
	case field.Type == "boolean" && isTruth:
		return truth
	case field.Type != "string" && json.Unmarshal([]byte(line), &number) == nil:
		return number
	default:
		return option(line)
	}
}
