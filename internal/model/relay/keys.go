package relay

import (
	"context"
	"fmt"
	"maps"
	"os"
	"strings"
	"sync"
	"time"

	"belay/internal/base/llm"
	"belay/internal/base/secret"
	"belay/internal/host/config"
	"belay/internal/host/process"
)

// keyCommandTime leaves the user time to unlock a password manager.
const keyCommandTime = time.Minute

// Keys reads accounts' keys when they are first needed, and holds them.
type Keys struct {
	Kept secret.Keys

	mu   sync.Mutex
	read map[config.Account]string
}

// Get returns an account's key, which is "" if it has none.
func (k *Keys) Get(ctx context.Context, account config.Account) (string, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if key, read := k.read[account]; read {
		return key, nil
	}
	return k.fetch(ctx, account)
}

// Reread reports whether an account's key is no longer the one that was in use.
func (k *Keys) Reread(ctx context.Context, account config.Account) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	old, read := k.read[account]
	if !read { // reading it is what has just failed
		return false
	}
	key, err := k.fetch(ctx, account)
	return err == nil && key != old
}

// forgetKept has the keys that Belay keeps read again. Those from a command stay,
// since a command may ask the user.
func (k *Keys) forgetKept() {
	k.mu.Lock()
	defer k.mu.Unlock()
	maps.DeleteFunc(k.read, func(account config.Account, _ string) bool { return account.Key.Command == "" })
}

func (k *Keys) fetch(ctx context.Context, account config.Account) (key string, err error) {
	key = strings.TrimSpace(os.Getenv(account.Key.Env))
	switch {
	case key != "":
	case account.Key.Command != "":
		key, err = runKeyCommand(ctx, account.Key.Command)
	case account.Kept:
		key, _, err = k.Kept.Get(account.Label)
	}
	if key == "" && err == nil {
		key = strings.TrimSpace(os.Getenv(account.UsualEnv))
	}
	if k.read == nil {
		k.read = map[config.Account]string{}
	}
	if err == nil {
		k.read[account] = key
	}
	return key, err
}

// runKeyCommand takes the first line that a command prints. It runs in the
// user's home, so that nothing in a workspace can stand in for it.
func runKeyCommand(ctx context.Context, command string) (string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	launcher := process.NewLauncher(process.Options{Dir: home})
	defer launcher.Close()
	printed, result, err := launcher.Ask(ctx, process.Program{Argv: process.Shell(command)}, nil, keyCommandTime)
	line, _, _ := strings.Cut(strings.TrimSpace(printed), "\n")
	switch {
	case err != nil:
		return "", err
	case result.TimedOut:
		return "", fmt.Errorf("its command gave no answer within %s", keyCommandTime)
	case result.ExitCode != 0:
		return "", fmt.Errorf("its command failed with exit code %d: %s", result.ExitCode,
			llm.Quote(result.Output, line))
	default:
		return secret.Clean(line)
	}
}
