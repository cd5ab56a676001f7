package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// stage is one part of a task. Each can run alone.
type stage struct {
	name  string
	needs []need
	run   func(context.Context) error
}

func namesOf(stages []stage) string {
	var names []string
	for _, s := range stages {
		names = append(names, s.name)
	}
	return strings.Join(names, ", ")
}

func choose(all []stage, names []string) ([]stage, error) {
	for _, name := range names {
		if !slices.ContainsFunc(all, func(s stage) bool { return s.name == name }) {
			return nil, fmt.Errorf("%w: there is no stage %q", errUsage, name)
		}
	}
	return slices.DeleteFunc(all, func(s stage) bool { return len(names) > 0 && !slices.Contains(names, s.name) }), nil
}

// runStages goes on after a failure, so that one run shows everything to fix.
func runStages(ctx context.Context, task string, chosen []stage) error {
	var needs []need
	for _, s := range chosen {
		needs = append(needs, s.needs...)
	}
	if err := provide(ctx, needs...); err != nil {
		return err
	}
	var summary strings.Builder
	var failed []string
	for _, s := range chosen {
		say("Stage: %s", s.name)
		began, outcome := time.Now(), "ok"
		err := s.run(ctx)
		if ctx.Err() != nil {
			return errors.New("Interrupted.")
		}
		if err != nil {
			say("%v", err)
			outcome, failed = "FAILED", append(failed, s.name)
		}
		fmt.Fprintf(&summary, "\n    %-10s %6.1fs  %s", s.name, time.Since(began).Seconds(), outcome)
	}
	say("Summary:%s", &summary)
	if len(failed) > 0 {
		return fmt.Errorf("To repeat what failed: go run ./build %s %s", task, strings.Join(failed, " "))
	}
	return nil
}
