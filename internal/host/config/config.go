// Package config owns the user's settings: where Belay's files are, what
// config.toml says, and which server a model's name stands for. It also
// reads the few settings that a project may carry.
//
// Reading is strict, so that a mistyped setting is named and never ignored.
// Saving changes only the values that it names.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"belay/internal/base/atomicfile"
	"belay/internal/base/bytesize"
	"belay/internal/base/fault"
	"belay/internal/base/text"
	"belay/internal/core/permission"
)

// Config is the content of config.toml, with defaults filled in.
type Config struct {
	Model       string   `toml:"model"`       // the default: any name that Choose accepts
	Suggestions bool     `toml:"suggestions"` // of the user's next message
	Editor      []string `toml:"editor"`      // a program and its arguments, to which a path is added
	Away        Away     `toml:"away"`
	Permissions struct {
		Mode permission.Mode `toml:"mode"`
		permission.Rules
	} `toml:"permissions"`
	Projects map[string]ProjectRules `toml:"projects"` // by folder
	Sandbox  Sandbox                 `toml:"sandbox"`
	Checks   struct {
		Timeout Duration `toml:"timeout"` // for each check
	} `toml:"checks"`
	MaxSteps     int                 `toml:"max_steps"` // of a chat; 0 is no limit
	Ceiling      DefaultCeiling      `toml:"ceiling"`
	Examiner     Examiner            `toml:"examiner"`
	Providers    map[string]Provider `toml:"providers"`
	Models       map[string]Model    `toml:"models"` // by a model's name or id
	Pools        map[string]Pool     `toml:"pools"`
	Agents       map[string]Agent    `toml:"agents"`
	Router       Router              `toml:"router"`
	Instructions InstructionLimits   `toml:"instructions"`
	Snapshots    SnapshotLimits      `toml:"snapshots"`
}

// Examiner says how a goal's work is examined before it counts as proven.
type Examiner struct {
	Enabled bool   `toml:"enabled" json:"enabled" doc:"For goals that do not say."`
	Model   string `toml:"model" json:"model" doc:"Empty for the goal's own."`
}

// Away is what Belay does for a user who has left it alone.
type Away struct {
	Notifications bool   `toml:"notifications" json:"notifications" doc:"When a session needs the user, or its goal stops or ends."`
	KeepAwake     bool   `toml:"keep_awake" json:"keep_awake" doc:"The computer does not sleep for idleness while a goal runs."`
	ResumeGoals   bool   `toml:"resume_goals" json:"resume_goals" doc:"Interrupted goals go on when the window or the server starts, in the default permission mode."`
	Command       string `toml:"command" json:"command" doc:"A shell command that gets a line of JSON when a goal ends or needs the user."`
}

// Defaults returns the settings that an empty config.toml gives.
func Defaults() Config {
	c := Config{
		Away:     Away{Notifications: true, KeepAwake: true},
		MaxSteps: 300, // a chat has no next round to go on in
		Ceiling:  DefaultCeiling{Cost: 20, Tokens: 5_000_000},
		Examiner: Examiner{Enabled: true},
		Instructions: InstructionLimits{
			MaxFileSize: 64 * bytesize.KiB, MaxChainFiles: 64, MaxChainSize: 256 * bytesize.KiB, MaxDepth: 32,
			MaxFiles: 2048,
		},
		Snapshots: SnapshotLimits{
			MaxFileSize: 20 * bytesize.MiB, MaxReserve: bytesize.GiB, MaxTotal: 5 * bytesize.GiB, MinFree: bytesize.GiB,
		},
	}
	c.Permissions.Mode, c.Sandbox.Network = permission.Ask, true
	c.Checks.Timeout.Duration = 10 * time.Minute
	return c
}

// Duration is a length of time above zero, written like "90s" or "1h30m".
type Duration struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(strings.TrimSpace(string(text)))
	if err != nil || parsed <= 0 {
		return fmt.Errorf("%q is not a length of time. %s", text, durationHint)
	}
	d.Duration = parsed
	return nil
}

const durationHint = `Write one above zero, such as "90s", "10m" or "1h30m".`

const maxFile = bytesize.MiB

// Load reads config.toml. A missing file gives the defaults. A mistake in it
// has the code fault.Invalid, and names its line and key.
func Load(h Home) (Config, error) {
	data, err := atomicfile.Read(h.File())
	if err != nil {
		return Config{}, err
	}
	_, c, err := parse(h.File(), data)
	return c, err
}

func parse(path string, data []byte) (document, Config, error) {
	if size := bytesize.Size(len(data)); size > maxFile {
		return "", Config{}, fault.New(fault.Invalid, "%s comes to %s; the limit is %s. Shorten it.", path, size,
			maxFile)
	}
	doc := document(text.Decode(data))

	c := Defaults()
	m := doc.checkShape(reflect.TypeFor[Config]())
	if m == nil {
		m = decode(doc, &c)
	}
	if m == nil {
		m = c.checkValues(doc)
	}
	if m != nil {
		return "", Config{}, m.in(path)
	}
	return doc, c, nil
}

func decode[T Config | Project](doc document, into *T) *mistake {
	err := toml.Unmarshal([]byte(doc), into)
	if err == nil {
		return nil
	}
	m := &mistake{problem: strings.TrimPrefix(err.Error(), "toml: ")}
	// The decoder keeps only the text of an error from UnmarshalText.
	if !strings.HasSuffix(m.problem, durationHint) && !strings.HasSuffix(m.problem, bytesize.Hint) {
		m.problem = "This is not valid TOML (" + m.problem + `). Write each setting once, as name = "value".`
	}
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := located.Position()
		m.line, m.key = line, located.Key()
		m.problem = cmp.Or(doc.pasted(line, column), m.problem)
	}
	return m
}

func (c Config) checkValues(doc document) *mistake {
	if err := c.Permissions.Mode.Validate(); err != nil {
		return doc.blame(err, "permissions", "mode")
	}
	if setting, err := checkRules(c.Permissions.Rules); err != nil {
		return doc.blame(err, "permissions", setting)
	}
	if setting, err := c.Ceiling.check(); err != nil {
		return doc.blame(err, "ceiling", setting)
	}
	if err := c.Sandbox.check(); err != nil {
		return doc.blame(err, "sandbox", "writable")
	}
	return cmp.Or(checkEach(doc, "projects", c.Projects), checkEach(doc, "providers", c.Providers),
		checkEach(doc, "models", c.Models), checkEach(doc, "pools", c.Pools), checkEach(doc, "agents", c.Agents),
		c.Router.check(doc), c.checkLimits(doc))
}

// checked is a table that can name the first of its settings that is wrong.
type checked interface {
	check(name string) (setting string, err error)
}

func checkEach[T checked](doc document, table string, all map[string]T) *mistake {
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if setting, err := all[name].check(name); err != nil {
			return doc.blame(err, append([]string{table, name}, strings.Fields(setting)...)...)
		}
	}
	return nil
}

func oneOf[T ~string](value T, allowed ...T) error {
	if value == "" || slices.Contains(allowed, value) {
		return nil
	}
	return fault.New(fault.Invalid, "%q is not one of: %s.", value,
		strings.ReplaceAll(strings.Trim(fmt.Sprint(allowed), "[]"), " ", ", "))
}

// ProviderNames returns the names of the configured providers, sorted.
func (c Config) ProviderNames() []string { return slices.Sorted(maps.Keys(c.Providers)) }
