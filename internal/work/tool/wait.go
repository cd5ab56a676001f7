package tool

import (
	"context"
	"errors"
	"fmt"
	"time"

	"belay/internal/base/markdown"
	"belay/internal/core/event"
	"belay/internal/core/permission"
)

var waitTool = define[wait](Descriptor{
	Name: "wait", Effect: permission.Note,
	Description: "Wait, at no cost, for a time or for a background job to end. Give one argument. Use this instead" +
		" of sleeping or polling.",
})

// MaxWait is the longest that work waits in one go.
const MaxWait = 7 * 24 * time.Hour

// jobPatience wakes the model now and then, in case a job never ends.
const jobPatience = time.Hour

type wait struct {
	Seconds float64 `json:"seconds,omitempty"`
	Until   string  `json:"until,omitempty" jsonschema:"RFC 3339 time"`
	Job     jobID   `json:"job,omitempty"`
}

func (w wait) subject() string {
	if w.Seconds != 0 {
		return fmt.Sprintf("%g s", w.Seconds)
	}
	return w.Until + string(w.Job)
}

func (w wait) prepare(b *Box, session Session) (Action, error) {
	if w != (wait{Seconds: w.Seconds}) && w != (wait{Until: w.Until}) && w != (wait{Job: w.Job}) || w == (wait{}) {
		return Action{}, errors.New("give exactly one of seconds, until and job")
	}
	return answer(func(context.Context) (string, error) {
		until, err := w.deadline(time.Now())
		switch {
		case err != nil:
			return "", err
		case w.Job == "":
			return "Waited until " + until.Format(time.RFC3339) + ".", session.Wait(event.Wait{Until: until.UTC()})
		case b.jobs.find(w.Job) == nil && !session.HasChild(string(w.Job)):
			return "", noJob(w.Job)
		default:
			return fmt.Sprintf("Waited for %s. Its state follows.", w.Job), session.Wait(event.Wait{
				Until: until.UTC(), Job: string(w.Job),
			})
		}
	}), nil
}

func (w wait) deadline(now time.Time) (until time.Time, err error) {
	switch {
	case w.Job != "":
		return now.Add(jobPatience), nil
	case w.Until != "":
		until, err = time.Parse(time.RFC3339, w.Until)
		if err != nil {
			return until, fmt.Errorf("until must be a time such as %s, which is now", now.Format(time.RFC3339))
		}
	default:
		until = now.Add(time.Duration(min(max(w.Seconds, 0), 2*MaxWait.Seconds()) * float64(time.Second)))
	}
	if !until.After(now) || until.Sub(now) > MaxWait {
		return until, fmt.Errorf("a wait must end in the future, and within 7 days. It is now %s",
			now.Format(time.RFC3339))
	}
	return until, nil
}

// JobEnded returns a job's last output and its state, once it is not running.
func (b *Box) JobEnded(id string, room int) (report string, ended bool) {
	if p := b.jobs.find(jobID(id)); p != nil && p.Running() {
		return "", false
	}
	receipt, err := job{ID: jobID(id), Action: jobOutput}.run(b)
	if err != nil {
		return err.Error(), true
	}
	return id + " has ended:\n" + markdown.Block("", b.shorten(receipt.Output, min(room, maxCommandBytes))), true
}
