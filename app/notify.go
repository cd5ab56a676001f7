//go:build production || dev || bindings

package app

import (
	"errors"
	"strings"

	"github.com/wailsapp/wails/v2/pkg/runtime"
)

// Notify shows a system notification, which opens the session when clicked. The
// user's words go in the title, since Linux reads markup in the body.
func (b *Bridge) Notify(session, title, body string) error {
	<-b.attached
	if err := b.notifying(); err != nil {
		return err
	}
	return runtime.SendNotification(b.window, runtime.NotificationOptions{
		ID: session, Body: body, Data: map[string]any{"session": session},
		Title: strings.ReplaceAll(title, "]]>", "]] >"), // Windows is given it in a CDATA section
	})
}

func (b *Bridge) startNotifying() error {
	window := b.window
	if err := runtime.InitializeNotifications(window); err != nil {
		return err
	}
	runtime.OnNotificationResponse(window, func(result runtime.NotificationResult) {
		if session, ok := result.Response.UserInfo["session"].(string); ok {
			b.show()
			runtime.EventsEmit(window, "session", session)
		}
	})
	if allowed, err := runtime.RequestNotificationAuthorization(window); !allowed {
		return errors.Join(errors.New("The system does not allow notifications from Belay."), err)
	}
	return nil
}
