package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var licenceFile = regexp.MustCompile(`(?i)^(licen[cs]e|unlicense|copying|notice|patents)([-._][\w.-]+)?$`)

// notices maps the name of each part of a package to its licence.
type notices map[string]string

// licences gathers the licence of all that is in the target's executables. It
// fails if a part has none.
func (t target) licences(ctx context.Context) ([]byte, error) {
	all := notices{"SQLite": "SQLite is in the public domain: https://sqlite.org/copyright.html\n"}
	if t.os == "windows" {
		all["MinGW-w64 runtime"] = "Copyright (c) the mingw-w64 project and others. Its terms are at\n" +
			"https://github.com/mingw-w64/mingw-w64/tree/master/COPYING.MinGW-w64-runtime\n"
	}
	if err := errors.Join(
		all.addGo(ctx, t),
		all.addNpm(frontendDir), // the fonts too
		all.add("The model catalogue, from pi and models.dev", filepath.Join("internal", "model", "catalogue")),
	); err != nil {
		return nil, err
	}
	text := []byte("Belay includes the following works of others.\n")
	rule := strings.Repeat("=", 78)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		text = fmt.Appendf(text, "\n%s\n%s\n%[1]s\n\n%[3]s\n", rule, name, strings.TrimSpace(all[name]))
	}
	return text, nil
}

// add takes the licence files in dirs.
func (n notices) add(name string, dirs ...string) error {
	for _, dir := range dirs {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if entry.IsDir() || !licenceFile.MatchString(entry.Name()) || filepath.Ext(entry.Name()) == ".go" {
				continue
			}
			text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return err
			}
			if !strings.Contains(n[name], string(text)) {
				n[name] += string(text) + "\n"
			}
		}
	}
	if n[name] == "" {
		return fmt.Errorf("%s has no licence file, so it cannot be shipped.", name)
	}
	return nil
}

// addGo takes each linked module's licence, and any that lies between a package
// and its module's root, as that of code copied from elsewhere does.
func (n notices) addGo(ctx context.Context, t target) error {
	listing, err := t.goCommand("list", "-deps", "-tags="+desktopTags, "-json=Dir,Root,Module", ".").output(ctx)
	for decoder := json.NewDecoder(bytes.NewReader(listing)); err == nil && decoder.More(); {
		var p struct {
			Dir, Root string
			Module    *struct{ Path, Version, Dir string }
		}
		err = decoder.Decode(&p)
		switch {
		case err != nil:
		case p.Module == nil && n["Go"] == "":
			err = n.add("Go", p.Root)
			if err != nil { // systems' packages of Go move the file
				err = n.add("Go", filepath.Join(p.Root, "src", "vendor", "golang.org", "x", "net"))
			}
		case p.Module != nil && p.Module.Version != "":
			var dirs []string
			for dir := p.Dir; len(dir) >= len(p.Module.Dir); dir = filepath.Dir(dir) {
				dirs = slices.Insert(dirs, 0, dir)
			}
			err = n.add(p.Module.Path+" "+p.Module.Version, dirs...)
		}
	}
	return err
}

// addNpm takes the licences of the packages that are not only for development.
func (n notices) addNpm(dir string) error {
	content, err := os.ReadFile(filepath.Join(dir, "package-lock.json"))
	var lock struct {
		Packages map[string]struct {
			Version, License           string
			Dev, DevOptional, Optional bool
		}
	}
	if err != nil {
		return err
	}
	if err := json.Unmarshal(content, &lock); err != nil {
		return err
	}
	for path, p := range lock.Packages {
		if path == "" || p.Dev || p.DevOptional || p.Optional {
			continue
		}
		const folder = "node_modules/"
		name := path[strings.LastIndex(path, folder)+len(folder):] + " " + p.Version
		if p.License != "" { // some have only this
			n[name] = "Licence: " + p.License + "\n\n"
		}
		if err := n.add(name, filepath.Join(dir, path)); err != nil {
			return err
		}
	}
	return nil
}
