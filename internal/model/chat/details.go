package chat

import (
	"cmp"
	"encoding/json"
	"slices"
)

// details puts OpenRouter's reasoning_details together from their fragments.
// They carry the signatures of the models behind it.
type details []*detail

type detail struct {
	Type      string  `json:"type"`
	Index     *int    `json:"index,omitempty"`
	ID        string  `json:"id,omitempty"`
	Format    string  `json:"format,omitempty"`
	Text      growing `json:"text,omitempty"`
	Summary   growing `json:"summary,omitempty"`
	Signature string  `json:"signature,omitempty"`
	Data      string  `json:"data,omitempty"`
}

// growing is a string that grows without being copied.
type growing []byte

func (t growing) MarshalText() ([]byte, error) { return t, nil }

func (t *growing) UnmarshalText(data []byte) error {
	*t = slices.Clone(data)
	return nil
}

// add takes in a chunk's fragments, and returns their size.
func (ds *details) add(data json.RawMessage) (size int) {
	var fragments []detail
	if json.Unmarshal(data, &fragments) != nil {
		return 0 // another server's field of the same name
	}
	for _, f := range fragments {
		grown := len(f.Text) + len(f.Summary) + len(f.Signature) + len(f.Data)
		if grown == 0 {
			continue
		}
		size += grown
		if len(*ds) == 0 || (*ds)[len(*ds)-1].endsBefore(f) {
			*ds = append(*ds, &f)
			continue
		}
		last := (*ds)[len(*ds)-1]
		last.Text, last.Summary = append(last.Text, f.Text...), append(last.Summary, f.Summary...)
		last.Signature, last.ID, last.Format = f.Signature, cmp.Or(last.ID, f.ID), cmp.Or(last.Format, f.Format)
	}
	return size
}

func (d *detail) sealed() bool { return d.Signature != "" || d.Data != "" }

func (d *detail) endsBefore(f detail) bool {
	return d.sealed() || f.Data != "" || d.Type != f.Type || d.Index != nil && f.Index != nil && *d.Index != *f.Index
}

// signed returns the details if any of them is signed or encrypted.
func (ds *details) signed() details {
	if slices.ContainsFunc(*ds, (*detail).sealed) {
		return *ds
	}
	return nil
}
