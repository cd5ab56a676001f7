package relay

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"os"
	"sync"

	"belay/internal/base/llm"
	"belay/internal/core/failover"
	"belay/internal/host/config"
	"belay/internal/model/catalogue"
	"belay/internal/model/provider"
)

// Choice is a model or a pool, with all that is known of its members.
type Choice struct {
	Name    string
	Plan    failover.Plan
	Members map[string]*Member
	Window  int // the smallest of them, so that any can take over

	configured config.Choice
	known      catalogue.Catalogue
	cacheKey   string
}

// Member is a configured member, with the catalogue's facts filled in.
type Member struct {
	config.Member
	Facts     catalogue.Entry // before the user's own settings
	candidate failover.Member
	profile   llm.Profile

	mu    sync.Mutex
	key   string
	model llm.Model
}

// Choose fills in a choice. Requests with the same cacheKey share a prefix.
func Choose(c config.Choice, known catalogue.Catalogue, cacheKey string) Choice {
	choice := Choice{
		Name: c.Name, Plan: failover.Plan{Balanced: c.Balanced}, Members: map[string]*Member{}, Window: math.MaxInt,
	}
	choice.configured, choice.known, choice.cacheKey = c, known, cacheKey
	for _, m := range c.Members {
		facts := known.Lookup(m.Endpoint.BaseURL, m.ID)
		// OpenAI's own default is the most, and it counts a stated limit against the tokens for a minute.
		omitLimit := m.MaxOutput == 0 && (facts.MaxOutput == 0 || m.Endpoint.Wire == llm.Responses)
		m.Window, m.Price = cmp.Or(m.Window, usualWindow(facts)), cmp.Or(m.Price, facts.Price)
		m.Images = cmp.Or(m.Images, new(!facts.Blind))
		m.MaxOutput = cmp.Or(m.MaxOutput, min(cmp.Or(facts.MaxOutput, defaultOutput), llm.Reserve(m.Window)))
		// A key from the environment may differ from one process to the next.
		identity := sha256.Sum256(fmt.Append(nil, m.Name, m.Endpoint.Wire, m.Endpoint.BaseURL, m.Key,
			os.Getenv(m.Key.Env)+os.Getenv(m.UsualEnv)+string(m.Endpoint.Headers+m.Endpoint.Body)))
		member := &Member{
			Member: m, Facts: facts,
			candidate: failover.Member{
				Name: m.Name, Serves: m.Serves, Account: m.Label, Key: fmt.Sprintf("%x", identity[:8]), Sees: *m.Images,
			},
			profile: llm.Profile{
				Name: m.Name, ID: m.ID, Effort: m.Effort, MaxOutput: m.MaxOutput, Blind: !*m.Images, CacheKey: cacheKey,
				Efforts: facts.Efforts, OmitLimit: omitLimit,
			},
		}
		choice.Members[m.Name], choice.Plan.Members, choice.Window = member, append(choice.Plan.Members,
			member.candidate), min(choice.Window, m.Window)
	}
	return choice
}

// usualWindow keeps the prompt below the length at which a model becomes dearer,
// unless that is too short to work in.
func usualWindow(facts catalogue.Entry) int {
	const workable = 100_000
	window := max(cmp.Or(facts.Window, llm.DefaultWindow), config.MinWindow)
	if edge := facts.DearAbove; edge >= workable {
		return min(window, edge+llm.Reserve(edge+edge/3))
	}
	return window
}

// defaultOutput is a limit on replies that nearly every model accepts.
const defaultOutput = 16_000

// Only is the choice of a model that is not at any provider.
func Only(model llm.Model) Choice {
	only := config.Choice{Name: model.Name(), Members: []config.Member{{Name: model.Name()}}}
	choice := Choose(only, catalogue.Catalogue{}, "")
	choice.Members[model.Name()].model = model
	return choice
}

// Unpriced returns the name of a member whose price is unknown, or "".
func (c Choice) Unpriced() string {
	for _, m := range c.Plan.Members {
		if c.Members[m.Name].Price == nil {
			return m.Name
		}
	}
	return ""
}

// connect returns the member's model, the same one for as long as its key is.
func (m *Member) connect(ctx context.Context, keys *Keys) (llm.Model, error) {
	key, err := keys.Get(ctx, m.Account)
	if err != nil {
		return nil, &llm.Error{Kind: llm.Auth, Server: m.Label, Message: err.Error(), Unsent: true}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.model == nil || key != m.key {
		endpoint := m.Endpoint
		endpoint.Key = key
		m.model, m.key = provider.New(endpoint, m.profile), key
	}
	return m.model, nil
}

// blindedBy reports whether an error is the first sign that a model, which was
// taken to see images, does not. From then on it is told of them in words.
func (m *Member) blindedBy(err error) bool {
	failure, failed := errors.AsType[*llm.Error](err)
	m.mu.Lock()
	defer m.mu.Unlock()
	if !failed || !failure.RefusesImages() || m.profile.Blind {
		return false
	}
	m.profile.Blind, m.model = true, nil
	return true
}
