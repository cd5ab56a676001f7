package engine

import (
	"context"
	"slices"
	"strings"

	"belay/internal/base/fault"
	"belay/internal/core/session"
	"belay/internal/service/contexts"
	"belay/internal/store"
)

// WholeID returns the id that the user has typed the start of. What follows a hyphen, as in the id
// of a moment, is kept. One that matches nothing is returned as it is, for its operation to refuse.
func (e *Engine) WholeID(kind store.IDKind, typed string) (string, error) {
	prefix, rest := typed, ""
	if at := strings.IndexByte(typed, '-'); at >= 0 && kind == store.SessionIDs {
		prefix, rest = typed[:at], typed[at:]
	}
	if prefix == "" {
		return typed, nil
	}
	ids, err := e.idsFrom(kind, prefix)
	if len(ids) > 1 && kind == store.SessionIDs { // a subagent's is in no list, so it must not get in the way
		if listed := slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
			return id != prefix && !e.store.Salvage(session.ID(id)).Listed()
		}); len(listed) > 0 {
			ids = listed
		}
	}
	switch {
	case err != nil, len(ids) == 0, slices.Contains(ids, prefix):
		return typed, err
	case len(ids) == 1:
		return ids[0] + rest, nil
	default:
		return typed, fault.New(fault.Invalid, "Several ids begin with %q: %s. Type more of it.", prefix,
			strings.Join(ids[:min(len(ids), 5)], ", "))
	}
}

func (e *Engine) idsFrom(kind store.IDKind, prefix string) (ids []string, _ error) {
	if kind != store.MemoryIDs {
		return e.store.IDsFrom(kind, prefix)
	}
	list, err := e.Memories.List(context.Background(), contexts.MemoryQuery{})
	for _, m := range list.Items {
		if strings.HasPrefix(string(m.ID), prefix) {
			ids = append(ids, string(m.ID))
		}
	}
	return ids, err
}
