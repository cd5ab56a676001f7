package main

import (
	"context"
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

//go:embed portable/Info.plist
var infoPlist string

const (
	onMacOS = runtime.GOOS == "darwin"
	appName = "Belay.app"
	// oldestMacOS is the oldest that Go runs on.
	oldestMacOS     = "12.0"
	oldestMacOSFlag = "-mmacosx-version-min=" + oldestMacOS
)

// inApp is the path of an executable in the app that lies in dir.
func inApp(dir, program string) string {
	return filepath.Join(dir, appName, "Contents", "MacOS", program)
}

// makeApp puts the built executables into an app in dir, since macOS gives a bare one no
// notifications. It signs the app with no identity, which is the least that macOS runs.
func makeApp(ctx context.Context, dir string) error {
	app := filepath.Join(dir, appName)
	if err := errors.Join(
		copyExecutable(belayPath, inApp(dir, "belay")),
		copyExecutable(desktopPath, inApp(dir, "belay-desktop")),
		writeFile(filepath.Join(app, "Contents", "Info.plist"), fmt.Appendf(nil, infoPlist, release(ctx), oldestMacOS)),
		writeFile(filepath.Join(app, "Contents", "Resources", "Belay.icns"),
			icnsChunk("icns", icnsChunk("ic10", appIcon))),
	); err != nil {
		return err
	}
	return cmd("codesign", "--force", "--deep", "--sign", "-", app).run(ctx)
}

// installApp puts the app in the user's Applications, and a link to its command in dir.
func installApp(ctx context.Context, dir string) error {
	home, err := os.UserHomeDir()
	if err != nil {
		return err
	}
	applications, link := filepath.Join(home, "Applications"), filepath.Join(dir, "belay")
	say("Installing %s and %s", filepath.Join(applications, appName), link)
	if err := errors.Join(makeApp(ctx, applications), os.MkdirAll(dir, 0o750)); err != nil {
		return err
	}
	return errors.Join(
		os.RemoveAll(filepath.Join(dir, "belay-desktop")), os.RemoveAll(link), // an earlier install's
		os.Symlink(inApp(applications, "belay"), link),
	)
}

// icnsChunk frames an icon file or one of its pictures; ic10 is a PNG of 1024 pixels.
func icnsChunk(kind string, content []byte) []byte {
	const header = 8
	return append(binary.BigEndian.AppendUint32([]byte(kind), uint32(header+len(content))), content...)
}
