package main

import (
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed portable/*.txt
var readmes embed.FS

// topFolder is the one folder in a package.
const topFolder = "Belay"

// pack writes the named systems' packages, or all that this system can make.
func pack(ctx context.Context, names []string) error {
	targets, err := chooseTargets(names)
	if err != nil {
		return err
	}
	for _, t := range targets {
		if err := t.pack(ctx); err != nil {
			return err
		}
	}
	return nil
}

func chooseTargets(names []string) ([]target, error) {
	targets := []target{host}
	if onLinux {
		targets = append(targets, crossWindows)
	}
	var possible []string
	for _, t := range targets {
		possible = append(possible, t.name())
	}
	for _, name := range names {
		if !slices.Contains(possible, name) {
			return nil, fmt.Errorf("%w: this system can package %s, but not %q", errUsage,
				strings.Join(possible, " and "), name)
		}
	}
	return slices.DeleteFunc(targets, func(t target) bool {
		return len(names) > 0 && !slices.Contains(names, t.name())
	}), nil
}

func (t target) archive() string { return filepath.Join(binDir, t.String()+".zip") }

// packaged is the path of an executable within the top folder.
func (t target) packaged(program string) string {
	if t.os == "darwin" {
		return inApp("", program)
	}
	return filepath.Base(t.built(program))
}

func (t target) pack(ctx context.Context) error {
	if err := t.compile(ctx); err != nil {
		return err
	}
	stage, err := os.MkdirTemp("", "belay-package-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(stage)
	if err := t.layOut(ctx, filepath.Join(stage, topFolder)); err != nil {
		return err
	}
	archive, err := zipFolder(os.DirFS(stage))
	if err != nil {
		return err
	}
	say("Writing %s (%.1f MB)", t.archive(), float64(len(archive))/1e6)
	return errors.Join(writeFile(t.archive(), archive), writeChecksums(binDir))
}

// compile makes both executables or fails, since a package needs its window.
func (t target) compile(ctx context.Context) error {
	var needs []need
	if t != host {
		needs = []need{needMingw}
	} else if onLinux {
		needs = windowNeeds
	}
	if err := errors.Join(checkCompiler(ctx), provide(ctx, needs...)); err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{buildFrontend, t.buildBelay, t.buildDesktop} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (t target) layOut(ctx context.Context, dir string) error {
	notices, err := t.licences(ctx)
	if err != nil {
		return err
	}
	readme := func(name, path string) error {
		text, err := readmes.ReadFile("portable/" + name + ".txt")
		return errors.Join(err, writeFile(filepath.Join(dir, path, "README.txt"), text))
	}
	if err := errors.Join(
		readme(t.name(), "."),
		readme("data", "data"), // the folder makes Belay portable, and some tools drop an empty one
		writeFile(filepath.Join(dir, "THIRD-PARTY-LICENCES.txt"), notices),
		writeFile(filepath.Join(binDir, t.String()+"-licences.txt"), notices),
	); err != nil {
		return err
	}
	if t.os == "darwin" {
		return makeApp(ctx, dir)
	}
	return errors.Join(
		copyExecutable(t.built("belay"), filepath.Join(dir, t.packaged("belay"))),
		copyExecutable(t.built("belay-desktop"), filepath.Join(dir, t.packaged("belay-desktop"))),
	)
}

// writeChecksums lists every package in dir, as `sha256sum --check` reads it.
func writeChecksums(dir string) error {
	archives, err := filepath.Glob(filepath.Join(dir, "belay-*.zip"))
	if err != nil {
		return err
	}
	var sums []byte
	for _, path := range archives {
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(content), filepath.Base(path))
	}
	return writeFile(filepath.Join(dir, "SHA256SUMS"), sums)
}
