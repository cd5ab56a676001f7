// Command build is Belay's task runner. It needs only Go, Node and a C compiler,
// and installs the rest. Everything that it prints goes to standard error, so
// that standard output is Belay's alone.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
)

const usage = `Usage: go run ./build TASK

  run [ARGS]       build Belay and start it with ARGS
  build            build belay and belay-desktop into build/bin
  install [DIR]    build both, and copy them to DIR or a folder on your PATH
  package [OS]...  write portable ZIPs into build/bin: linux and windows on
                   Linux, else this system's (windows or macos)
  test [STAGE]...  run every check, or only the named stages:
                   %s
  bench [STAGE]... run every benchmark, or only the named ones:
                   %s
  generate         rewrite docs/openapi.json and the frontend's API types
  fuzz [TIME]      fuzz each parser in turn, for 15s or TIME
  fuzz-api [TIME]  run schemathesis on a confined server, for 10m or TIME
  live             give a goal to a small real model under llama.cpp
  soak [SEED]      kill Belay at 1,000 random moments, and check that nothing is lost
  wine             run the Windows package's demo and tests under Wine
`

var errUsage = errors.New("wrong usage")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := dispatch(ctx, os.Args[1:])
	stop()
	if err == nil {
		return
	}
	say("%v", err)
	if errors.Is(err, errUsage) {
		fmt.Fprintf(os.Stderr, "\n"+usage, namesOf(stages(nil)), namesOf(benchmarks()))
		os.Exit(2)
	}
	os.Exit(1)
}

func dispatch(ctx context.Context, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("%w: name a task", errUsage)
	}
	caller, err := enterRoot()
	if err != nil {
		return err
	}
	switch task, args := args[0], args[1:]; {
	case task == "run":
		if err := build(ctx); err != nil {
			return err
		}
		return startBelay(caller, args)
	case task == "test":
		return test(ctx, args)
	case task == "bench":
		return bench(ctx, args)
	case task == "soak":
		return soak(ctx, args)
	case task == "package":
		return pack(ctx, args)
	case task == "install":
		return install(ctx, caller, args)
	case task == "fuzz":
		return fuzz(ctx, args)
	case task == "fuzz-api":
		return fuzzAPI(ctx, args)
	case len(args) > 0:
		return fmt.Errorf("%w: %s takes no arguments", errUsage, task)
	case task == "wine":
		return wine(ctx)
	case task == "build":
		return build(ctx)
	case task == "generate":
		return generate(ctx)
	case task == "live":
		return live(ctx)
	default:
		return fmt.Errorf("%w: there is no task %q", errUsage, task)
	}
}

// enterRoot moves to the top of the checkout, which every path here is relative
// to, and returns the folder that it left.
func enterRoot() (string, error) {
	caller, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for dir := caller; !exists(filepath.Join("build", "main.go")); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return "", errors.New("Run this from inside Belay's source folder.")
		}
		if err := os.Chdir(filepath.Dir(dir)); err != nil {
			return "", err
		}
	}
	return caller, nil
}
