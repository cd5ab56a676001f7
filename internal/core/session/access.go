package session

import (
	"slices"

	"belay/internal/core/event"
)

// Access is what the model knows of what it may do. The system prompt has the first,
// and a notice tells of each change.
type Access struct{ First, Latest event.Access }

// Job is a background command of whose end the model has not been told.
type Job struct{ ID, Command string }

const maxJobs = 32

func (s *State) applyAccess(access event.Access) {
	last := s.Access.Latest
	s.Access.Latest = access
	if last.Mode == "" {
		s.Access.First = access
	}
	// A fork's history may tell of its origin's mode. An outside agent has modes of its own.
	outdated := last.Mode != "" || s.Origin.History > 0
	if s.Run.Outside {
		outdated = !slices.Equal(last.Folders, access.Folders)
	}
	s.PendingNotices.Mode = s.PendingNotices.Mode || outdated
}

func (s *State) applyJobs(payload event.Payload) {
	var ended string
	switch data := payload.(type) {
	case event.ToolResult:
		ended = data.EndedJob
		if data.Job != "" {
			s.Jobs = keepLast(s.Jobs, Job{data.Job, TitleOf(data.Subject)}, maxJobs)
		}
	case event.Result:
		ended = data.Of
	case event.WaitEnd:
		ended = data.EndedJob
	}
	if i := slices.IndexFunc(s.Jobs, func(j Job) bool { return j.ID == ended }); i >= 0 {
		s.Jobs = slices.Delete(slices.Clone(s.Jobs), i, i+1)
	}
}
