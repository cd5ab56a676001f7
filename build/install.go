package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// install builds both executables and copies them to the folder in args, taken
// from caller, or else to one on PATH.
func install(ctx context.Context, caller string, args []string) error {
	if len(args) > 1 {
		return fmt.Errorf("%w: install takes one folder at most", errUsage)
	}
	dir, err := installDir(ctx, caller, args)
	if err != nil {
		return err
	}
	if err := build(ctx); err != nil {
		return err
	}
	if onMacOS {
		err = installApp(ctx, dir)
	} else {
		err = installExecutables(dir)
	}
	if err != nil {
		return fmt.Errorf("Cannot install into %s: %w. Name another folder: go run ./build install DIR", dir, err)
	}
	if !onPath(dir) {
		say("%s is not on your PATH. Add it to run belay by name.", dir)
	} else if first := find("belay"); !sameFile(filepath.Dir(first), dir) {
		say("%s comes earlier on your PATH, and hides this one.", first)
	}
	return nil
}

func installExecutables(dir string) (err error) {
	for _, built := range []string{belayPath, desktopPath} {
		path := filepath.Join(dir, filepath.Base(built))
		if exists(built) {
			say("Installing %s", path)
			err = copyExecutable(built, path)
		} else { // an older window would be opened in place of the browser
			err = os.RemoveAll(path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// installDir prefers the first of the user's usual folders that is on PATH.
func installDir(ctx context.Context, caller string, args []string) (string, error) {
	if len(args) == 1 && filepath.IsAbs(args[0]) {
		return args[0], nil
	} else if len(args) == 1 {
		return filepath.Join(caller, args[0]), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	settings, err := cmd("go", "env", "GOBIN", "GOPATH").output(ctx)
	if err != nil {
		return "", err
	}
	gobin, gopath, _ := strings.Cut(string(settings), "\n")
	gopath, _, _ = strings.Cut(strings.TrimSpace(gopath), string(filepath.ListSeparator))
	usual := []string{
		filepath.Join(home, ".local", "bin"), cmp.Or(gobin, filepath.Join(gopath, "bin")), filepath.Join(home, "bin"),
	}
	if os.Geteuid() == 0 {
		usual = append(usual, "/usr/local/bin")
	}
	return usual[max(0, slices.IndexFunc(usual, onPath))], nil
}

func onPath(dir string) bool {
	return slices.ContainsFunc(filepath.SplitList(os.Getenv("PATH")), func(entry string) bool {
		return filepath.Clean(entry) == filepath.Clean(dir) || sameFile(entry, dir)
	})
}

func sameFile(a, b string) bool {
	one, oneErr := os.Stat(a)
	other, otherErr := os.Stat(b)
	return oneErr == nil && otherErr == nil && os.SameFile(one, other)
}

// copyExecutable replaces the file at to by renaming, since it may be running.
func copyExecutable(from, to string) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	fresh := to + ".new"
	defer os.Remove(fresh)
	if err := writeFile(fresh, content); err != nil {
		return err
	}
	if err := os.Chmod(fresh, 0o755); err != nil {
		return err
	}
	return os.Rename(fresh, to)
}
