package main

import (
	"context"
	"slices"
)

// benchmarks returns the stages of the bench task: those behind docs/performance.md.
func benchmarks() []stage {
	bench := func(pattern, times string, more ...string) func(context.Context) error {
		return cmd(append([]string{
			"go", "test", "-p=1", "-timeout=60m", "-run=^$", "-bench=" + pattern, "-benchtime=" + times,
		}, more...)...).run
	}
	all := []stage{
		{"sessions", nil, bench("Sessions?$", "20x", "./internal/service/engine")},
		{"search", []need{needRipgrep}, bench("Search$", "10x", "./internal/work/tool")},
		{
			"trees", []need{needGit},
			bench("(Discovery|Snapshot)$", "10x", "./internal/extend/instructions", "./internal/host/snapshot"),
		},
		{"changes", nil, bench("ManyChanges$", "3x", "./internal/service/engine")},
		{"copies", []need{needGit}, bench("Copy$", "3x", "./internal/host/replica")},
		{"proof", []need{needGit, needPython}, func(ctx context.Context) error {
			if _, err := installPythonTools(ctx); err != nil {
				return err
			}
			return bench("Verdict$", "3x", "./internal/work/proof")(ctx)
		}},
		{"backlog", []need{needGit}, bench("Backlog$", "1x", "./internal/service/engine")},
		{"idle", nil, bench("Idle$", "1x", "./internal/service/engine")},
	}
	if onLinux {
		all = append(all, stage{"window", slices.Concat(windowNeeds, windowTestNeeds), func(ctx context.Context) error {
			if err := build(ctx); err != nil {
				return err
			}
			return bench("Window", "1x", "-tags=window", "./app")(ctx)
		}})
	}
	return all
}

// bench runs the named benchmarks, or all of them, one at a time.
func bench(ctx context.Context, names []string) error {
	chosen, err := choose(benchmarks(), names)
	if err != nil {
		return err
	}
	if err := checkCompiler(ctx); err != nil {
		return err
	}
	return runStages(ctx, "bench", chosen)
}
