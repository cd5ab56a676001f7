// Package settings owns the operations on the user's own settings, and turns them
// into what work needs: models, keys and places.
package settings

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"belay/internal/base/fault"
	"belay/internal/base/secret"
	"belay/internal/core/permission"
	"belay/internal/extend/trust"
	"belay/internal/host/config"
	"belay/internal/host/sandbox"
	"belay/internal/store"
)

// Settings is the operations on the user's own settings. The file is read on
// every use, so an edit by hand takes effect with the next piece of work.
type Settings struct {
	home    config.Home
	keys    secret.Keys
	trust   trust.Store
	store   *store.Store
	byAgent bool

	readable    *atomic.Pointer[config.Config] // as they last were without a mistake
	commandKeys *commandKeys
}

// New returns the settings in a home. byAgent says that an agent's own command
// started this process, which therefore cannot act for the user.
func New(home config.Home, db *store.Store, byAgent bool) Settings {
	return Settings{
		home: home, keys: secret.Open(home.Config), trust: trust.Open(home.Config), store: db, byAgent: byAgent,
		commandKeys: &commandKeys{}, readable: &atomic.Pointer[config.Config]{},
	}
}

// Home returns where the settings and the data are.
func (o Settings) Home() config.Home { return o.home }

// Trust returns the user's approvals of hooks and servers.
func (o Settings) Trust() trust.Store { return o.trust }

// Setup is the user's settings as screens show them. It never holds a key.
type Setup struct {
	HasProvider   bool                  `json:"has_provider" doc:"One is configured, or set in the environment, or the default is an outside agent."`
	Model         string                `json:"model" doc:"The default model or pool; empty if there is none."`
	Permissions   permission.Mode       `json:"permissions" enum:"read-only,ask,auto,full"`
	Providers     []Provider            `json:"providers"`
	Presets       []config.Preset       `json:"presets"`
	Models        []ModelSettings       `json:"models" doc:"Those for which the user has set something."`
	CatalogueDate string                `json:"catalogue_date" doc:"The day of its windows and prices, as 2030-01-31."`
	Suggestions   bool                  `json:"suggestions"`
	Examiner      config.Examiner       `json:"examiner"`
	Ceiling       config.DefaultCeiling `json:"ceiling"`
	Away          config.Away           `json:"away"`
	Agents        []OutsideAgent        `json:"agents"`
	Pools         []NamedPool           `json:"pools"`
	Router        config.Router         `json:"router"`
	Rules         []RuleSet             `json:"rules" doc:"The first is for all projects."`
	Sandbox       config.Sandbox        `json:"sandbox"`
	SandboxFacts  []string              `json:"sandbox_facts" doc:"What this system enforces, and what it does not."`
	NoSandbox     string                `json:"no_sandbox,omitempty" doc:"Why this system cannot confine commands, if it cannot."`
	ConfigFile    string                `json:"config_file"`
	KeyFile       string                `json:"key_file" doc:"Where keys go when there is no keyring."`
}

// Get returns the settings.
func (o Settings) Get(context.Context) (Setup, error) {
	cfg, err := o.Load()
	if err != nil {
		return Setup{}, err
	}
	setup := Setup{
		HasProvider: cfg.HasProvider() || cfg.UsesAgents(cfg.Model), Agents: outsideAgents(cfg),
		Suggestions: cfg.Suggestions, Away: cfg.Away, Model: cfg.Model, Permissions: cfg.Permissions.Mode,
		Presets: config.Presets, CatalogueDate: o.Catalogue().Date(),
		Models: []ModelSettings{}, Pools: []NamedPool{}, Router: cfg.Router, Examiner: cfg.Examiner,
		ConfigFile: o.home.File(), KeyFile: o.keys.Path(),
	}
	setup.Ceiling = cfg.Ceiling
	setup.Rules, setup.SandboxFacts = ruleSets(cfg), append([]string{}, sandbox.Describe()...)
	setup.Sandbox = config.Sandbox{Network: cfg.Sandbox.Network, Writable: append([]string{}, cfg.Sandbox.Writable...)}
	if err := sandbox.Available(); err != nil {
		setup.NoSandbox = err.Error()
	}
	for _, name := range slices.Sorted(maps.Keys(cfg.Models)) {
		setup.Models = append(setup.Models, ModelSettings{name, cfg.Models[name]})
	}
	for _, name := range slices.Sorted(maps.Keys(cfg.Pools)) {
		setup.Pools = append(setup.Pools, NamedPool{name, cfg.Pools[name]})
	}
	setup.Providers, err = o.providers(cfg)
	return setup, err
}

// Defaults is the input of Settings.SetDefaults. What is left out stays as it is.
type Defaults struct {
	Permissions permission.Mode `json:"permissions,omitempty" enum:"read-only,ask,auto,full"`
	Model       string          `json:"model,omitempty" doc:"A model or a pool."`
	Suggestions *bool           `json:"suggestions,omitempty" doc:"Whether to guess the next message after each turn of the user's."`

	Notifications *bool   `json:"notifications,omitempty"`
	KeepAwake     *bool   `json:"keep_awake,omitempty"`
	ResumeGoals   *bool   `json:"resume_goals,omitempty"`
	AwayCommand   *string `json:"away_command,omitempty" doc:"Empty for none."`

	Examiner      *bool   `json:"examiner,omitempty"`
	ExaminerModel *string `json:"examiner_model,omitempty" doc:"Empty for the goal's own."`

	CeilingCost   *float64 `json:"ceiling_cost,omitempty" doc:"In US dollars; 0 is none."`
	CeilingTokens *int     `json:"ceiling_tokens,omitempty" doc:"Where there is no price; 0 is none."`
}

// SetDefaults saves the switches, and the mode and model that work gets when it names none.
func (o Settings) SetDefaults(ctx context.Context, d Defaults) (Setup, error) {
	edits := []config.Edit{config.SetCeiling(d.CeilingCost, d.CeilingTokens)}
	if d.Permissions != "" {
		edits = append(edits, config.SetPermissions(d.Permissions))
	}
	if d.Model != "" {
		cfg, _ := o.Load()               // saving reports a broken file
		choice, _ := cfg.Choose(d.Model) // and a name that stands for nothing
		edits = append(edits, config.SetDefaultModel(cmp.Or(choice.Name, d.Model)))
	}
	if d.Examiner != nil {
		edits = append(edits, config.SetExaminer(*d.Examiner))
	}
	if d.ExaminerModel != nil {
		edits = append(edits, config.SetExaminerModel(*d.ExaminerModel))
	}
	if d.AwayCommand != nil {
		edits = append(edits, config.SetAwayCommand(*d.AwayCommand))
	}
	if d.Suggestions != nil {
		edits = append(edits, config.SetSuggestions(*d.Suggestions))
	}
	for name, on := range map[string]*bool{
		"notifications": d.Notifications, "keep_awake": d.KeepAwake, "resume_goals": d.ResumeGoals,
	} {
		if on != nil {
			edits = append(edits, config.SetAway(name, *on))
		}
	}
	return o.save(ctx, edits...)
}

func (o Settings) save(ctx context.Context, edits ...config.Edit) (Setup, error) {
	if err := o.RequireUser(); err != nil {
		return Setup{}, err
	}
	if err := config.Save(o.home, edits...); err != nil {
		return Setup{}, err
	}
	return o.Get(ctx)
}

// RequireUser refuses a decision that is the user's alone, if an agent is asking.
func (o Settings) RequireUser() error {
	if o.byAgent {
		return fault.New(fault.Forbidden,
			"Only the user can do this, and this command was started by an agent (BELAY_AGENT is set).")
	}
	return nil
}

// Load reads the file.
func (o Settings) Load() (config.Config, error) {
	cfg, err := config.Load(o.home)
	if err == nil {
		o.readable.Store(&cfg)
	}
	return cfg, err
}

// LastGood is Load for work that a mistake in the file must not stop. With the
// error come the settings as they last were without one.
func (o Settings) LastGood() (config.Config, error) {
	cfg, err := o.Load()
	if err != nil {
		cfg = *cmp.Or(o.readable.Load(), new(config.Defaults()))
	}
	return cfg, err
}

// StandardMode is for display, which a broken settings file must not prevent.
func (o Settings) StandardMode() permission.Mode {
	cfg, _ := o.Load()
	return cmp.Or(cfg.Permissions.Mode, permission.Ask)
}

// CheckModel refuses a name that stands for no model, pool or agent.
func (o Settings) CheckModel(name string) error {
	cfg, err := o.Load()
	if err == nil {
		_, err = cfg.Choose(name)
	}
	return err
}
