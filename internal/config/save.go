package config

import (
	"cmp"
	"strings"

	"belay/internal/config/atomicfile"
	"belay/internal/permission"
)

// SaveProvider adds a provider or changes its URL. If model is not empty, that
// model of this provider becomes the default.
func SaveProvider(h Home, name, baseURL, model string) error {
	baseURL, model = strings.TrimSpace(baseURL), strings.TrimSpace(model)
	if err := cmp.Or(ValidateName(name), ValidateURL(baseURL)); err != nil {
		return err
	}
	return save(h, func(d document) document {
		if model != "" {
			d = d.set(name+":"+model, "model")
		}
		return d.set(baseURL, "providers", name, "base_url")
	})
}

// SavePermissions sets the default permission mode.
func SavePermissions(h Home, mode permission.Mode) error {
	if err := mode.Validate(); err != nil {
		return err
	}
	return save(h, func(d document) document { return d.set(string(mode), "permissions", "mode") })
}

// save edits config.toml, provided that it is valid both before and after.
func save(h Home, edit func(document) document) error {
	return atomicfile.Update(h.File(), func(old []byte) ([]byte, error) {
		doc, _, err := parse(h.File(), old)
		if err != nil {
			return nil, err
		}
		edited := []byte(edit(doc))
		_, _, err = parse(h.File(), edited)
		return edited, err
	})
}
