package sessions

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"

	"belay/internal/base/bytesize"
	"belay/internal/base/fault"
	"belay/internal/base/markdown"
	"belay/internal/base/secret"
	"belay/internal/base/userfile"
	"belay/internal/core/event"
	"belay/internal/core/session"
	"belay/internal/host/picture"
	"belay/internal/service/library"
)

// The limits on what goes with one message.
const (
	MaxAttached    = 20 << 20
	maxAttachments = 10
)

// Attachment is a file that goes with a message.
type Attachment struct {
	Name string `json:"name"`
	Data []byte `json:"data" doc:"A PNG, JPEG, GIF or WebP image, or text, which becomes part of the message."`
}

// ReadAttachment reads a file that the user has named.
func ReadAttachment(path string) (Attachment, error) {
	data, err := userfile.Read(path, MaxAttached)
	return Attachment{filepath.Base(path), data}, err
}

// ReadAttachments reads the files for one message, and stops at the limits.
func ReadAttachments(paths []string) (attachments []Attachment, _ error) {
	for _, path := range paths {
		a, err := ReadAttachment(path)
		if err != nil {
			return nil, err
		}
		attachments = append(attachments, a)
		if err := checkAttached(attachments); err != nil {
			return nil, err
		}
	}
	return attachments, nil
}

func checkAttached(attachments []Attachment) error {
	size := 0
	for _, a := range attachments {
		size += len(a.Data)
	}
	if len(attachments) > maxAttachments || size > MaxAttached {
		return fault.New(fault.Invalid, "A message takes %d attachments at most, of %s in all. Leave some out.",
			maxAttachments, bytesize.Size(MaxAttached))
	}
	return nil
}

// compose checks a message, and puts its attachments in.
func compose(m Message, secrets *secret.Redactor) (event.MessageQueued, error) {
	queued := event.MessageQueued{Text: m.Text, Wait: m.Wait, From: m.From}
	if err := checkAttached(m.Attachments); err != nil {
		return queued, err
	}
	var names []string
	for _, a := range m.Attachments {
		if err := fault.CheckText("An attachment's name", a.Name, 1<<10); err != nil {
			return queued, err
		}
		if err := attach(&queued, a, secrets); err != nil {
			return queued, err
		}
		names = append(names, a.Name)
	}
	if strings.TrimSpace(m.Text) == "" {
		queued.Text = strings.Join(names, ", ") + queued.Text
	}
	return queued, fault.CheckText("The message", queued.Text, MaxMessage)
}

func attach(m *event.MessageQueued, a Attachment, secrets *secret.Redactor) error {
	if picture.Is(a.Data) {
		image, err := picture.Prepare(a.Data)
		if err != nil {
			return fault.New(fault.Invalid, "%s cannot be attached. %w", a.Name, err)
		}
		m.Images = append(m.Images, image)
		return nil
	}
	text, err := userfile.Decode(a.Name, a.Data)
	if err != nil {
		return fault.New(fault.Invalid,
			"%s is neither UTF-8 text nor a PNG, JPEG, GIF or WebP image, so it cannot be attached.", a.Name)
	}
	if len(m.Text)+len(text) > MaxMessage {
		return fault.New(fault.Invalid,
			"%s would make the message longer than %d KiB. Put it in the workspace and name it instead.", a.Name,
			MaxMessage>>10)
	}
	m.Text += fmt.Sprintf(attachedMark+"%q:\n%s", a.Name, markdown.Block("", secrets.RedactFresh(text)))
	return nil
}

const attachedMark = "\n\nAttached, "

// WithoutAttachments returns a message as the user typed it.
func WithoutAttachments(message string) string {
	typed, _, _ := strings.Cut(message, attachedMark+`"`)
	return typed
}

// ImageName is the input of Sessions.Image.
type ImageName struct {
	Hash string `path:"hash"`
}

// Picture is the reply of Sessions.Image.
type Picture struct {
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

// Image returns an image that a message or a tool's result names.
func (o Sessions) Image(_ context.Context, name ImageName) (Picture, error) {
	var data []byte
	if o.store.Blob(name.Hash, &data) != nil || !picture.Is(data) {
		return Picture{}, fault.New(fault.NotFound, "There is no such image.")
	}
	return Picture{http.DetectContentType(data), data}, nil
}

// attachmentRedactor returns the redactor of the workspace that a message goes to.
func (o Sessions) attachmentRedactor(id session.ID, m Message) (*secret.Redactor, error) {
	if len(m.Attachments) == 0 {
		return nil, nil
	}
	var s session.State
	var err error
	if id == "" {
		s.Workspace, err = library.ResolveNew(m.Workspace)
	} else {
		s, err = o.store.State(id)
	}
	if err != nil {
		return nil, err
	}
	secrets := o.library.Redactor(s)
	for _, a := range m.Attachments {
		secrets.LearnFile(a.Name, a.Data)
	}
	return secrets, nil
}
