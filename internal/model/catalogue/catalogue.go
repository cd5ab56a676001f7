// Package catalogue knows the windows, prices and levels of effort of models. A
// price that it does not know is nil, never zero, and is never guessed.
//
// It believes what a provider last listed, then the newer of the built-in table and
// one that the user has downloaded, then the other, and last a model's family.
//
// The built-in table comes from pi (https://github.com/earendil-works/pi), by Mario
// Zechner, which builds on https://models.dev. Both are under the licence in LICENSE.
package catalogue

import (
	"cmp"
	_ "embed" // for the table
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belay/internal/base/llm"
)

//go:generate go run ./generate

//go:embed models.tsv
var builtIn string

// makers are the hosts that serve their own models.
var makers = []string{
	"api.openai.com", "api.anthropic.com", "generativelanguage.googleapis.com", "api.deepseek.com", "api.x.ai",
	"api.moonshot.ai", "api.minimax.io", "api.z.ai", "dashscope-intl.aliyuncs.com", "api.mistral.ai",
}

// Entry is what is known of a model. A zero field is unknown.
type Entry struct {
	Window, MaxOutput int // in tokens
	Price             *llm.Price
	Blind             bool
	Efforts           []string // empty, but not nil, if it does not reason
	// DearAbove is the length of prompt from which it, or else its relative, costs more.
	DearAbove int
	Relative  string // the model whose figures stand in for its own
}

// Catalogue is the built-in table, with what has been learnt since. The zero value
// has only the table.
type Catalogue struct {
	dir    string
	tables []table // the newest first
}

// Open returns the catalogue in Belay's data folder. Its files are a cache, so one
// that cannot be read counts as absent.
func Open(data string) Catalogue {
	c := Catalogue{dir: filepath.Join(data, "catalogue"), tables: []table{table(builtIn)}}
	if downloaded, err := os.ReadFile(c.downloadFile()); err == nil {
		c.tables = slices.Insert(c.tables, 0, table(downloaded))
		slices.SortStableFunc(c.tables, func(a, b table) int { return cmp.Compare(b.date(), a.date()) })
	}
	return c
}

func (c Catalogue) all() []table {
	if c.tables == nil {
		return []table{table(builtIn)}
	}
	return c.tables
}

// Date returns the day of the newest table, as 2030-01-31.
func (c Catalogue) Date() string { return c.all()[0].date() }

// Lookup returns what is known of a model at a provider.
func (c Catalogue) Lookup(baseURL, id string) Entry {
	entry, found := c.Published(baseURL, id)
	if !found {
		entry = c.byFamily(hostOf(baseURL), id)
	}
	listing := c.listing(baseURL)
	listed, found := listing.find(listedHost, id)
	if !found {
		listed, _ = listing.find(listedHost, id+":latest") // Ollama's
	}
	entry.Window, entry.MaxOutput = cmp.Or(listed.Window, entry.Window), cmp.Or(listed.MaxOutput, entry.MaxOutput)
	entry.DearAbove = cmp.Or(listed.DearAbove, entry.DearAbove)
	if listed.Window > 0 {
		entry.Relative = ""
	}
	// A list that leaves out the tiers would have long prompts counted too cheaply.
	if listed.Price != nil && (entry.Price == nil || len(listed.Price.Tiers) >= len(entry.Price.Tiers)) {
		entry.Price = listed.Price
	}
	return entry
}

// Published finds exactly this model in the tables. An unknown host is taken for a
// gateway to the model's maker.
func (c Catalogue) Published(baseURL, id string) (Entry, bool) {
	hosts := makers
	if c.KnowsHost(baseURL) {
		hosts = []string{hostOf(baseURL)}
	}
	for _, t := range c.all() {
		for _, host := range hosts {
			if entry, found := t.find(host, id); found {
				if isSubscription(baseURL) {
					entry.Price = nil
				}
				return entry, true
			}
		}
	}
	return Entry{}, false
}

// KnowsHost reports whether the tables have figures of this provider's own.
func (c Catalogue) KnowsHost(baseURL string) bool { return c.has(hostOf(baseURL)) }

func (c Catalogue) has(host string) bool {
	return host != "" && slices.ContainsFunc(c.all(), func(t table) bool { return t.has(host) })
}

func hostOf(baseURL string) string {
	address, err := url.Parse(baseURL)
	if err != nil {
		return ""
	}
	return strings.ToLower(address.Hostname())
}

// isSubscription knows the flat-rate plans that share a host with metered ones.
func isSubscription(baseURL string) bool {
	address, err := url.Parse(baseURL)
	return err == nil && (strings.Contains(address.Path, "/coding") || strings.Contains(address.Path+"/", "/go/"))
}
