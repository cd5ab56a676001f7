package engine

import (
	"cmp"
	"context"

	"belay/internal/event"
	"belay/internal/fault"
	"belay/internal/llm"
	"belay/internal/prompt"
	"belay/internal/session"
	"belay/internal/view"
)

// Context returns the size of each part of what the model receives next.
func (o Sessions) Context(_ context.Context, id session.ID) (view.Context, error) {
	s, err := o.runs.store.State(id)
	if err != nil {
		return view.Context{}, err
	}
	library := o.runs.library
	pinned, pinErr := library.Pinned(s.Context.Pin().Pin)
	active, activeErr := library.ActiveMemory(s)
	texts, err := library.Memories(active)
	return view.OfContext(s, pinned, active, texts), cmp.Or(pinErr, activeErr, err)
}

// LastRequest rebuilds from the log the last request that the model answered.
// A memory that has been deleted since is gone from it too.
func (o Sessions) LastRequest(_ context.Context, id session.ID) (view.Request, error) {
	now, err := o.runs.store.State(id)
	if err != nil {
		return view.Request{}, err
	}
	if now.LastReply == 0 {
		return view.Request{}, fault.New(fault.NotFound, "The model has not answered a request in this session yet.")
	}
	then, err := o.runs.store.StateAt(id, now.LastReply-1)
	if err != nil {
		return view.Request{}, err
	}
	p, err := prompt.Load(then, o.runs.library)
	if err != nil {
		return view.Request{}, err
	}
	var messages []llm.Message
	err = sessionLog{store: o.runs.store, id: id}.Read(0, then.Seq, func(e event.Event) {
		if message, ok := p.Message(e); ok {
			messages = append(messages, message)
		}
	})
	return view.OfRequest(then.Run.Model, p.System(), messages), err
}
