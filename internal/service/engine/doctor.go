package engine

import (
	"context"
	"errors"

	"belay/internal/host/config"
	"belay/internal/service/doctor"
	"belay/internal/service/settings"
)

// Doctor looks at a home that need not open, and at a project unless that is "".
func Doctor(ctx context.Context, home config.Home, project string) doctor.Diagnosis {
	return doctor.Diagnose(ctx, settings.New(home, nil, false), project, func(ctx context.Context) (int64, error) {
		e, err := Open(Options{Home: home})
		if err != nil {
			return 0, err
		}
		defer e.Close()
		return e.checkStorage(ctx)
	})
}

// Doctor looks at this engine's home.
func (e *Engine) Doctor(ctx context.Context) (doctor.Diagnosis, error) {
	return doctor.Diagnose(ctx, e.Settings, "", e.checkStorage), nil
}

func (e *Engine) checkStorage(ctx context.Context) (int64, error) {
	damage := errors.Join(e.store.Check(ctx), e.memories.Check(ctx), e.files.Check(ctx))
	free, err := e.files.Free()
	if err != nil {
		free = -1
	}
	return free, damage
}
