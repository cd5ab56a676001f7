package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

const mingw = "x86_64-w64-mingw32-gcc"

// target is a system to build for, in Go's names.
type target struct{ os, arch string }

var (
	host         = target{runtime.GOOS, runtime.GOARCH}
	crossWindows = target{"windows", "amd64"}
)

// name is what people call the system.
func (t target) name() string {
	if t.os == "darwin" {
		return "macos"
	}
	return t.os
}

func (t target) String() string { return fmt.Sprintf("belay-%s-%s", t.name(), t.arch) }

// built is the path of one of the target's executables.
func (t target) built(program string) string {
	if t.os == "windows" {
		program += ".exe"
	}
	if t == host {
		return filepath.Join(binDir, program)
	}
	return filepath.Join(cacheDir, t.String(), program)
}

func (t target) goCommand(args ...string) command {
	c := cmd(append([]string{"go"}, args...)...).with("CGO_ENABLED=1", "GOOS="+t.os, "GOARCH="+t.arch)
	if t != host {
		return c.with("CC=" + mingw)
	}
	if t.os == "darwin" { // or the result would ask for the version that built it
		for _, name := range []string{"CGO_CFLAGS", "CGO_LDFLAGS"} {
			c = c.with(name + "=" + cmp.Or(os.Getenv(name), "-O2 -g") + " " + oldestMacOSFlag)
		}
	}
	return c
}

func (t target) buildBelay(ctx context.Context) error { return t.goBuild(ctx, "belay", "", "") }

func (t target) buildDesktop(ctx context.Context) error {
	switch t.os {
	case "windows":
		return t.goBuild(ctx, "belay-desktop", desktopTags, "-H windowsgui")
	case "darwin":
		// Wails' file dialogs use this framework, and only its own CLI links it.
		return t.goBuild(ctx, "belay-desktop", desktopTags, "",
			"CGO_LDFLAGS="+os.Getenv("CGO_LDFLAGS")+" -framework UniformTypeIdentifiers "+oldestMacOSFlag)
	default:
		return t.goBuild(ctx, "belay-desktop", desktopTags, "")
	}
}

func (t target) goBuild(ctx context.Context, program, tags, linkerFlags string, env ...string) error {
	path := t.built(program)
	if !exists(path) {
		say("Building %s. The first time takes a few minutes.", path)
	}
	if t.os == "windows" {
		// Go links what it finds beside main.go. It cannot stay: `wails build` adds its own.
		object := "resources_windows_" + t.arch + ".syso"
		defer os.Remove(object)
		if err := writeResources(object, t.arch, release(ctx)); err != nil {
			return err
		}
	}
	return t.goCommand("build", "-trimpath", "-tags="+tags, "-ldflags=-s -w "+linkerFlags, "-o", path, ".").
		with(env...).run(ctx)
}

// release is the number in the commit's version tag, such as 1.2.0, or 0.0.0.
func release(ctx context.Context) string {
	describe := cmd("git", "describe", "--tags", "--exact-match", "--match=v[0-9]*").prepare(ctx)
	describe.Stderr = nil
	tag, _ := describe.Output() // there may be no tag, and no repository
	return cmp.Or(strings.Trim(string(tag), "v\r\n"), "0.0.0")
}
