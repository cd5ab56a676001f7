// Package secret keeps providers' API keys: in the system's keyring where there
// is one, else in a file that only the user can read.
//
// The file also records which keys are in the keyring, so that Belay never asks
// the user to unlock it for a key that is not there.
//
// It also recognises secrets in text, and references to where they are kept.
// Redact is for prose that is kept, such as memory. A Redactor is for what tools
// read and print: it knows the user's own secrets, and its placeholders can be
// turned back within the file that they came from.
package secret

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"unicode"

	"belay/internal/base/atomicfile"
	"belay/internal/base/fault"
)

// Place is where a key is kept.
type Place string

// The places.
const (
	Keyring Place = "keyring"
	File    Place = "file"
)

// Keys are the keys of one Belay home.
type Keys struct{ dir string }

// record is what the file says about one provider.
type record struct {
	Place   Place  `json:"place"`
	Key     string `json:"key,omitempty"`
	Service string `json:"service,omitempty"` // its name in the keyring
}

// Open returns the keys that belong to dir. It reads and creates nothing.
func Open(dir string) Keys { return Keys{dir} }

// Path returns the file that holds the keys that are not in the keyring.
func (k Keys) Path() string { return filepath.Join(k.dir, "keys.json") }

// Clean returns a pasted key without the white space around it, and refuses
// one that no server could accept.
func Clean(key string) (string, error) {
	key = strings.TrimSpace(key)
	if key == "" {
		return "", fault.New(fault.Invalid, "The key is empty. Paste the API key from your provider.")
	}
	if strings.ContainsFunc(key, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return "", fault.New(fault.Invalid,
			"The key has a line break or an invisible character in it. Copy it again from your provider.")
	}
	return key, nil
}

// Set stores a provider's key in place of any earlier one, and says where.
func (k Keys) Set(provider, key string) (Place, error) {
	key, err := Clean(key)
	if err != nil {
		return "", err
	}
	old, err := k.record(provider)
	if err != nil {
		return "", err
	}
	stored := record{Place: Keyring, Service: newService()}
	if old.Place == Keyring {
		stored.Service = k.service(old)
	}
	if toKeyring(stored.Service, provider, key) != nil {
		stored = record{Place: File, Key: key}
	}
	return stored.Place, k.update(func(records map[string]record) { records[provider] = stored })
}

// Forget removes a provider's key, if it has one.
func (k Keys) Forget(provider string) error {
	stored, err := k.record(provider)
	if err != nil || stored.Place == "" {
		return err
	}
	if stored.Place == Keyring {
		// An entry that stays is never read again, since its record is gone.
		_ = outOfKeyring(k.service(stored), provider)
	}
	return k.update(func(records map[string]record) { delete(records, provider) })
}

func (k Keys) update(change func(map[string]record)) error {
	return atomicfile.Update(k.Path(), func(old []byte) ([]byte, error) {
		records, err := k.parse(old)
		if err != nil {
			return nil, err
		}
		change(records)
		return json.MarshalIndent(records, "", "  ")
	})
}

// Where says where a provider's key is, or "" if none was stored. It does not
// touch the keyring.
func (k Keys) Where(provider string) (Place, error) {
	stored, err := k.record(provider)
	return stored.Place, err
}

// Get returns a provider's key and its place, or "" if none was stored.
func (k Keys) Get(provider string) (key string, place Place, err error) {
	stored, err := k.record(provider)
	if err != nil || stored.Place != Keyring {
		return stored.Key, stored.Place, err
	}
	key, err = fromKeyring(k.service(stored), provider)
	if err != nil {
		return "", Keyring, fault.New(fault.Storage,
			"Cannot read the key for %s from the system keyring: %w. "+
				"Unlock the keyring, or enter the key again. In a terminal: `belay provider add %[1]s`.", provider, err)
	}
	return key, Keyring, nil
}

func (k Keys) record(provider string) (record, error) {
	data, err := atomicfile.Read(k.Path())
	if err != nil {
		return record{}, err
	}
	records, err := k.parse(data)
	return records[provider], err
}

func (k Keys) parse(data []byte) (map[string]record, error) {
	records := map[string]record{}
	// The decoder's own message is left out, since it can quote a key.
	if len(data) > 0 && (json.Unmarshal(data, &records) != nil || records == nil) {
		return nil, fault.New(fault.Storage, "%s is damaged. Delete it and enter your keys again.", k.Path())
	}
	return records, nil
}
