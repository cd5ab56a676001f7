package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strconv"
)

// soak kills the built executable 1,000 times. The test that CI runs with one kill
// in each kind of work does that, and ends with a count for each kind of work.
func soak(ctx context.Context, args []string) error {
	seed := rand.Uint64()
	if len(args) > 0 {
		var err error
		seed, err = strconv.ParseUint(args[0], 10, 64)
		if err != nil || seed == 0 || len(args) > 1 {
			return fmt.Errorf("%w: soak takes one seed, a whole number above 0", errUsage)
		}
	}
	if !onLinux {
		return errors.New("The soak task runs only on Linux.")
	}
	if err := errors.Join(provide(ctx, needGit), checkCompiler(ctx)); err != nil {
		return err
	}
	if err := host.buildBelay(ctx); err != nil {
		return err
	}
	path, err := filepath.Abs(belayPath)
	if err != nil {
		return err
	}
	say("Killing Belay 1,000 times, which takes some minutes. To repeat: go run ./build soak %d", seed)
	// Only for the current folder's package does `go test` print as it goes.
	return cmd("go", "test", "-trimpath", "-timeout=2h", "-run=^TestKills", "-kills=1000", fmt.Sprint("-seed=", seed),
		"-belay="+path).
		in(filepath.Join("internal", "testkit", "crashtest")).run(ctx)
}
