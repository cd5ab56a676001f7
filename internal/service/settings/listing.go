package settings

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"belay/internal/base/diag"
	"belay/internal/base/fault"
	"belay/internal/base/llm"
	"belay/internal/host/config"
	"belay/internal/model/catalogue"
	"belay/internal/model/provider"
	"belay/internal/model/relay"
)

// briefListing bounds the asking for a list that something else is waiting on.
const briefListing = 3 * time.Second

// Catalogue returns all that is known of models, but for the user's own settings.
func (o Settings) Catalogue() catalogue.Catalogue { return catalogue.Open(o.home.Data) }

// ModelList is the reply of Settings.Models.
type ModelList struct {
	Models  []llm.Listing `json:"models"`
	Default string        `json:"default,omitempty" doc:"The id that an outside agent picks by itself."`
}

// Models tests a connection by asking it for its models. It changes no setting.
func (o Settings) Models(ctx context.Context, c Connection) (ModelList, error) {
	cfg, err := o.Load()
	if err != nil {
		return ModelList{}, err
	}
	if c.Name == "" && c.BaseURL == "" && config.IsOutside(cfg.Model) {
		c.Name = cfg.Model
	}
	if config.IsOutside(c.Name) {
		return o.outsideModels(ctx, cfg, c.Name)
	}
	endpoint, saved := c.resolve(cfg)
	if c.Name == "" && c.BaseURL == "" {
		choice, err := cfg.Choose(cmp.Or(cfg.Model, "any"))
		if err != nil {
			return ModelList{}, err
		}
		if len(choice.Members) == 0 {
			return o.outsideModels(ctx, cfg, choice.Outside[0].Member)
		}
		endpoint, saved = choice.Members[0].Endpoint, choice.Members[0].Account
	}
	models, err := o.list(ctx, endpoint, saved)
	known := o.Catalogue()
	for i, m := range models {
		published, _ := known.Published(endpoint.BaseURL, m.ID)
		models[i].Price = cmp.Or(m.Price, published.Price)
	}
	return ModelList{Models: append([]llm.Listing{}, models...)}, err
}

// list asks a server for its models. The saved account's secrets go only to its own address.
func (o Settings) list(ctx context.Context, endpoint llm.Endpoint, saved config.Account) ([]llm.Listing, error) {
	err := config.ValidateURL(endpoint.BaseURL)
	if endpoint.BaseURL != saved.Endpoint.BaseURL {
		saved = config.Account{UsualEnv: config.UsualKeyEnv(endpoint.BaseURL)}
	}
	endpoint.Headers = saved.Endpoint.Headers
	if err == nil && endpoint.Key == "" {
		endpoint.Key, err = (&relay.Keys{Kept: o.keys}).Get(ctx, saved)
	}
	if err != nil {
		return nil, err
	}
	return o.ListAt(ctx, endpoint)
}

// ListAt asks an endpoint for its models, and keeps the figures that it gives.
func (o Settings) ListAt(ctx context.Context, endpoint llm.Endpoint) ([]llm.Listing, error) {
	models, err := provider.Models(ctx, endpoint)
	if err == nil {
		diag.Dropped("keeping a provider's list of models", o.Catalogue().Remember(endpoint.BaseURL, models))
	}
	return models, err
}

// LearnModels asks, before work begins, the providers that may know better than the
// catalogue: a local server each time, since it may have been restarted with another
// window, and any other once a day. Work does not depend on their answering.
func (o Settings) LearnModels(cfg config.Config, name string) {
	choice, _ := cfg.Choose(name) // Relays reports a name that stands for nothing
	known, accounts := o.Catalogue(), map[string]config.Account{}
	for _, m := range choice.Members {
		address := m.Endpoint.BaseURL
		_, published := known.Published(address, m.ID)
		settled := m.Window > 0 && m.Price != nil || published && known.KnowsHost(address)
		mayAskUser := m.Key.Command != ""
		if !settled && !mayAskUser && (m.Endpoint.IsLocal() || !known.AskedToday(address)) {
			accounts[address] = cmp.Or(accounts[address], m.Account)
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), briefListing)
	defer cancel()
	var all sync.WaitGroup
	for address, account := range accounts {
		all.Go(func() {
			defer diag.Recover(ctx)
			if _, err := o.list(ctx, account.Endpoint, account); err != nil {
				diag.Dropped("noting that a provider lists nothing", known.Postpone(address))
			}
		})
	}
	all.Wait()
}

// checkListed refuses a model that a server's list shows it not to have. A server
// with one model usually answers to any name.
func (o Settings) checkListed(ctx context.Context, p NewProvider, endpoint llm.Endpoint, saved config.Account) error {
	id := strings.TrimSpace(p.Model)
	if id == "" || p.Unlisted || config.IsAzure(endpoint.BaseURL) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, briefListing)
	defer cancel()
	models, _ := o.list(ctx, endpoint, saved) // a provider can be saved while it is down
	if _, found := llm.FindListing(models, id); found || len(models) < 2 {
		return nil
	}
	return fault.New(fault.NotFound, "%s does not offer %s. Choose one that it lists, such as %s.", p.Name, id,
		strings.Join(nearest(models, id), ", "))
}

// nearest returns the few ids that begin most like another.
func nearest(models []llm.Listing, id string) []string {
	shared := func(other string) (n int) {
		for n < min(len(id), len(other)) && id[n] == other[n] {
			n++
		}
		return n
	}
	var ids []string
	for _, m := range slices.Backward(models) { // later versions first
		ids = append(ids, m.ID)
	}
	slices.SortStableFunc(ids, func(a, b string) int { return shared(b) - shared(a) })
	return ids[:min(len(ids), 3)]
}

// CatalogueSource is the input of Settings.RefreshCatalogue.
type CatalogueSource struct {
	URL string `json:"url,omitempty" doc:"A copy of https://models.dev/api.json. Default: that."`
}

// Refreshed is the reply of Settings.RefreshCatalogue.
type Refreshed struct {
	Models int    `json:"models" doc:"How many were downloaded."`
	Date   string `json:"date"`
}

// RefreshCatalogue downloads today's windows and prices. New work goes by them.
func (o Settings) RefreshCatalogue(ctx context.Context, source CatalogueSource) (Refreshed, error) {
	if err := o.RequireUser(); err != nil { // prices decide when a limit on cost is reached
		return Refreshed{}, err
	}
	address := cmp.Or(strings.TrimSpace(source.URL), catalogue.Source)
	if !strings.HasPrefix(address, "https://") && !strings.HasPrefix(address, "http://") {
		return Refreshed{}, fault.New(fault.Invalid, "The catalogue's address must start with https:// or http://.")
	}
	count, err := o.Catalogue().Download(ctx, address)
	return Refreshed{Models: count, Date: o.Catalogue().Date()}, err
}
