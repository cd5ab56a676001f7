package settings

import (
	"cmp"
	"context"
	"slices"
	"time"

	"belay/internal/base/fault"
	"belay/internal/base/llm"
	"belay/internal/core/failover"
	"belay/internal/host/config"
	"belay/internal/model/relay"
)

// ModelSettings is what the user has set for one model.
type ModelSettings struct {
	Name string `json:"name"`
	config.Model
}

// SetModel replaces what is set for a model. With nothing set, the catalogue applies.
func (o Settings) SetModel(ctx context.Context, m ModelSettings) (Setup, error) {
	if err := fault.CheckText("The model's name", m.Name, 1<<10); err != nil {
		return Setup{}, err
	}
	return o.save(ctx, config.SetModel(m.Name, m.Model))
}

// NamedPool is a pool and its name.
type NamedPool struct {
	Name string `json:"name"`
	config.Pool
}

// SetPool adds or replaces a pool.
func (o Settings) SetPool(ctx context.Context, p NamedPool) (Setup, error) {
	return o.save(ctx, config.SetPool(p.Name, p.Pool))
}

// RemovePool removes a pool that no other setting names.
func (o Settings) RemovePool(ctx context.Context, name string) (Setup, error) {
	return o.save(ctx, config.RemovePool(name))
}

// SetRouter turns the router on or, with no models, off.
func (o Settings) SetRouter(ctx context.Context, r config.Router) (Setup, error) {
	return o.save(ctx, config.SetRouter(r))
}

// HealthQuery is the input of Settings.Health.
type HealthQuery struct {
	Model string `query:"model" doc:"A model or a pool. Default: all that the settings name."`
}

// Health is how the members of some models and pools stand.
type Health struct {
	Choices []ChoiceHealth `json:"choices"`
}

// ChoiceHealth is one model or pool.
type ChoiceHealth struct {
	Name    string         `json:"name"`
	Problem string         `json:"problem,omitempty" doc:"Why the name stands for no model."`
	Members []MemberHealth `json:"members"`
}

// MemberHealth is one model at one provider, through one account.
type MemberHealth struct {
	Name   string         `json:"name"`
	State  failover.State `json:"state" enum:"unverified,available,cooling,probing,attention" doc:"Attention: only the user can mend it."`
	Until  *time.Time     `json:"until,omitempty" doc:"The end of its cooldown, if that is yet to come."`
	Error  string         `json:"error,omitempty"`
	Window int            `json:"window" doc:"0 for an outside agent."`
	Price  *llm.Price     `json:"price,omitempty" doc:"Absent if unknown."`
}

// Health returns what every Belay process has last seen of each member.
func (o Settings) Health(_ context.Context, q HealthQuery) (Health, error) {
	cfg, err := o.Load()
	uses := cfg.Uses()
	if err == nil && q.Model != "" {
		uses = make([]config.Use, 1)
		uses[0].Choice, err = cfg.Choose(q.Model)
	}
	health := Health{Choices: []ChoiceHealth{}}
	for i := 0; err == nil && i < len(uses); i++ {
		shown := ChoiceHealth{Name: cmp.Or(uses[i].Choice.Name, uses[i].Model)}
		if uses[i].Err != nil {
			shown.Problem = uses[i].Err.Error()
		}
		shown.Members, err = o.membersHealth(uses[i].Choice)
		if !slices.ContainsFunc(health.Choices, func(c ChoiceHealth) bool { return c.Name == shown.Name }) {
			health.Choices = append(health.Choices, shown)
		}
	}
	return health, err
}

func (o Settings) membersHealth(configured config.Choice) ([]MemberHealth, error) {
	choice, plan := relay.Choose(configured, o.Catalogue(), ""), planOf(configured)
	table, err := o.store.Health(plan.Members)
	members := []MemberHealth{}
	for _, m := range plan.Members {
		h := table[m.Key]
		shown := MemberHealth{Name: m.Name, State: h.StateAt(time.Now()), Error: h.Error}
		if facts, isModel := choice.Members[m.Name]; isModel {
			shown.Window, shown.Price = facts.Window, facts.Price
		}
		if shown.State == failover.Cooling {
			shown.Until = new(h.Until.UTC())
		}
		members = append(members, shown)
	}
	return members, err
}

// Retry ends every cooldown, so that waiting work tries again at once.
func (o Settings) Retry(ctx context.Context) (Health, error) {
	if err := o.RequireUser(); err != nil {
		return Health{}, err
	}
	if err := o.store.ClearHealth(""); err != nil {
		return Health{}, err
	}
	return o.Health(ctx, HealthQuery{})
}
