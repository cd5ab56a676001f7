package mcp

import (
	"context"

	"belay/internal/question"
)

type deskKey struct{}

// WithDesk says where a call made with the context takes its server's questions.
func WithDesk(ctx context.Context, desk question.Desk) context.Context {
	return context.WithValue(ctx, deskKey{}, desk)
}
