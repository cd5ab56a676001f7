package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

const onLinux = runtime.GOOS == "linux"

// desktopTags select Wails' production build. The last means nothing off Linux.
const desktopTags = "desktop,production,webkit2_41"

var (
	cacheDir    = filepath.Join("build", "cache")
	binDir      = filepath.Join("build", "bin")
	belayPath   = host.built("belay")
	desktopPath = host.built("belay-desktop")
)

// build makes both executables, or belay alone if the window's system packages
// cannot be had.
func build(ctx context.Context) error {
	if err := buildBelay(ctx); err != nil {
		return err
	}
	if onLinux {
		if err := provide(ctx, windowNeeds...); err != nil {
			say("%v", err)
			say("Going on without the window. Belay will serve its interface to your browser.")
			// An older one would be opened in place of the browser.
			return errors.Join(ctx.Err(), os.RemoveAll(desktopPath))
		}
	}
	if err := host.buildDesktop(ctx); err != nil || !onMacOS {
		return err
	}
	return makeApp(ctx, binDir)
}

func buildBelay(ctx context.Context) error {
	if err := checkCompiler(ctx); err != nil {
		return err
	}
	if err := buildFrontend(ctx); err != nil {
		return err
	}
	return host.buildBelay(ctx)
}

// checkCompiler fails early and plainly without a C compiler, which SQLite needs.
func checkCompiler(ctx context.Context) error {
	out, err := cmd("go", "env", "CC").output(ctx)
	if err != nil {
		return err
	}
	setting := strings.TrimSpace(string(out))
	if compiler, _, _ := strings.Cut(setting, " "); find(setting, compiler) == "" &&
		!strings.ContainsAny(setting, `"'`) {
		return fmt.Errorf("The C compiler %s is not on PATH. Install it, or name another in CC.", compiler)
	}
	return nil
}

// startBelay hands this process over to belay, in dir. It returns only if belay
// cannot be started.
func startBelay(dir string, args []string) error {
	path, err := filepath.Abs(filepath.Join(binDir, host.packaged("belay")))
	if err != nil {
		return err
	}
	if err := os.Chdir(dir); err != nil {
		return err
	}
	if runtime.GOOS != "windows" {
		return syscall.Exec(path, append([]string{path}, args...), os.Environ())
	}
	// Windows cannot replace a process. Its console sends Ctrl-C to both, and
	// this one, which catches it, goes on waiting.
	belay := exec.Command(path, args...)
	belay.Stdin, belay.Stdout, belay.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := belay.Run(); belay.ProcessState == nil {
		return err
	}
	os.Exit(belay.ProcessState.ExitCode())
	return nil
}
