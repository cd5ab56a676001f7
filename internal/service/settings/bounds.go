package settings

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belay/internal/base/disk"
	"belay/internal/host/sandbox"
	"belay/internal/work/acpclient"
)

// boundsOf works out a policy for an agent's own sandbox. That has its own devices,
// and hides a path by mounting over it, which fails for one that is absent or hidden already.
func (o Settings) boundsOf(policy sandbox.Policy, options acpclient.Options) (sandbox.Plan, error) {
	plan, err := policy.Plan(slices.Concat(options.Shell.Environment(), options.Program.Env))
	if err != nil {
		return sandbox.Plan{}, err
	}
	if err := plan.Close(); err != nil { // no command of Belay's runs under it
		return sandbox.Plan{}, err
	}
	home, _ := sandbox.RealPath(o.home.Data) // Plan has resolved it too
	bounds := sandbox.Plan{
		Env: slices.DeleteFunc(plan.Env, func(variable string) bool {
			return plan.Temp != "" && strings.Contains(variable, plan.Temp)
		}),
		// Its sandbox runs parts of the agent itself, which npx keeps there.
		Readable: append(slices.Clone(plan.Readable), filepath.Join(home, filepath.Base(options.Folder))),
		Writable: slices.DeleteFunc(plan.Writable, func(path string) bool {
			return path == plan.Temp || sandbox.Contains("/dev", path)
		}),
	}
	if plan.Temp != "" {
		bounds.Temp = filepath.Dir(plan.Temp)
		if sandbox.Contains(bounds.Temp, home) {
			bounds.Temp = filepath.Join(home, "temp")
		}
		bounds.Writable = append(bounds.Writable, bounds.Temp)
		err = os.MkdirAll(bounds.Temp, 0o700)
	}
	open := slices.Concat(bounds.Readable, bounds.Writable)
	for _, path := range plan.Hidden {
		hiddenAlready := slices.ContainsFunc(plan.Hidden, func(outer string) bool {
			reopens := func(dir string) bool { return sandbox.Contains(outer, dir) && sandbox.Contains(dir, path) }
			return outer != path && sandbox.Contains(outer, path) && !slices.ContainsFunc(open, reopens)
		})
		switch {
		case hiddenAlready || !disk.Exists(path):
		case options.Name == "codex":
			hideAround(&bounds, path, open)
		default:
			bounds.Hidden = append(bounds.Hidden, path)
		}
	}
	if options.Name == "codex" { // which matches a pattern anew for each command, so later files are hidden too
		bounds.Hidden = append(bounds.Hidden, filepath.Join(home, "*.*"))
	}
	return bounds, err
}

// hideAround hides a path or, if it holds some that must stay open, all else in it.
// Codex cannot open a part of a hidden folder for reading.
func hideAround(bounds *sandbox.Plan, path string, open []string) {
	if !slices.ContainsFunc(open, func(dir string) bool { return sandbox.Contains(path, dir) }) {
		bounds.Hidden = append(bounds.Hidden, path)
		return
	}
	if slices.Contains(open, path) {
		return
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		bounds.Hidden = append(bounds.Hidden, path)
		return
	}
	bounds.Readable = append(bounds.Readable, path)
	for _, entry := range entries {
		if entry.IsDir() || entry.Type().IsRegular() {
			hideAround(bounds, filepath.Join(path, entry.Name()), open)
		}
	}
}
