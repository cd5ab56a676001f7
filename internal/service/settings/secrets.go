package settings

import (
	"context"
	"os"
	"slices"
	"sync"

	"belay/internal/host/config"
	"belay/internal/work/agent"
)

// Secrets lists the keys to keep from the processes that Belay starts.
func (o Settings) Secrets(ctx context.Context, cfg config.Config, models agent.Models) []string {
	keys := o.commandKeys.known(ctx, models)
	for _, account := range cfg.Accounts() {
		keys = append(keys, os.Getenv(account.Key.Env), os.Getenv(account.UsualEnv))
		keys = append(keys, account.Endpoint.Secrets()...)
	}
	for _, r := range models.All() {
		for _, member := range r.Members {
			if member.Key.Command == "" { // see commandKeys
				key, _ := r.Keys.Get(ctx, member.Account) // the first request reports a failure
				keys = append(keys, key)
			}
		}
	}
	return slices.DeleteFunc(keys, func(key string) bool { return key == "" })
}

// commandKeys holds the keys that key_command has printed, by the command. One may
// ask the user, so it is run for this only once: Belay's environment never changes.
type commandKeys struct{ printed sync.Map }

// known lists all that are known, having read those of the given models. Hooks,
// checks and servers start before the first request would read one.
func (c *commandKeys) known(ctx context.Context, models agent.Models) (keys []string) {
	var tried []string
	for _, r := range models.All() {
		for _, member := range r.Members {
			command := member.Key.Command
			if _, known := c.printed.Load(command); known || command == "" || slices.Contains(tried, command) {
				continue
			}
			tried = append(tried, command)
			if key, err := r.Keys.Get(ctx, member.Account); err == nil { // the first request reports a failure
				c.printed.Store(command, key)
			}
		}
	}
	for _, printed := range c.printed.Range {
		if key, _ := printed.(string); key != "" {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys) // an outside agent is restarted if its options differ
	return keys
}
