package sessions

import (
	"context"

	"belay/internal/core/session"
	"belay/internal/service/view"
)

// FoldersChange is the input of Sessions.ChangeFolders.
type FoldersChange struct {
	Add    []string `json:"add,omitempty"`
	Remove []string `json:"remove,omitempty" doc:"As the session lists them."`
}

// ChangeFolders says where else than in its workspace a session may write, until this process ends.
func (o Sessions) ChangeFolders(_ context.Context, id session.ID, c FoldersChange) (view.Session, error) {
	if err := o.settings.RequireUser(); err != nil {
		return view.Session{}, err
	}
	return o.runner.ChangeFolders(id, c.Add, c.Remove)
}
