package catalogue

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"time"

	"belay/internal/base/atomicfile"
	"belay/internal/base/fault"
	"belay/internal/base/llm"
	"belay/internal/model/effort"
)

// Source is where a newer table is found.
const Source = "https://models.dev/api.json"

const (
	downloadTime = time.Minute
	maxDownload  = 64 << 20
)

// addresses has the providers whose address the source leaves to their SDK.
var addresses = map[string]string{
	"openai": "https://api.openai.com", "anthropic": "https://api.anthropic.com", "xai": "https://api.x.ai",
	"google": "https://generativelanguage.googleapis.com", "groq": "https://api.groq.com",
	"mistral": "https://api.mistral.ai", "cerebras": "https://api.cerebras.ai", "togetherai": "https://api.together.ai",
	"vercel": "https://ai-gateway.vercel.sh", "deepinfra": "https://api.deepinfra.com",
}

type sourceProvider struct {
	API    string
	Models map[string]sourceModel
}

type sourceModel struct {
	Limit      struct{ Context, Input, Output int }
	Modalities struct{ Input []string }
	Reasoning  bool
	ToolCall   any `json:"tool_call"`
	Options    []struct {
		Type   string
		Values []string
	} `json:"reasoning_options"`
	Cost sourceCost
}

type sourceCost struct {
	Input, Output float64
	Cached        *float64 `json:"cache_read"`
	Written       *float64 `json:"cache_write"`
	Tier          struct{ Size int }
	Tiers         []sourceCost
}

func (c Catalogue) downloadFile() string { return filepath.Join(c.dir, "models.tsv") }

// Download replaces the downloaded table with the one at an address, which has the
// format of Source, and returns how many models it has. A failure changes nothing.
func (c Catalogue) Download(ctx context.Context, address string) (int, error) {
	document, err := get(ctx, address)
	if err != nil {
		return 0, fault.New(fault.Provider, "Cannot download the catalogue: %w. The present one stays in use.", err)
	}
	var providers map[string]sourceProvider
	_ = json.Unmarshal(document, &providers) // a field of another type is skipped, and the others are still filled
	rows := Rows{}
	// In reverse, so that a metered plan replaces its namesakes, such as NAME-coding-plan.
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(providers))) {
		baseURL := cmp.Or(addresses[name], providers[name].API)
		if (llm.Endpoint{BaseURL: baseURL}).IsLocal() { // the user's own server has other models
			continue
		}
		for id, m := range providers[name].Models {
			if m.Limit.Context > 0 && m.ToolCall != false {
				rows.Add(hostOf(baseURL), id, m.entry())
			}
		}
	}
	if len(rows) == 0 {
		return 0, fault.New(
			fault.Provider,
			"What was downloaded is no catalogue of models. The present one stays in use.",
		)
	}
	text := rows.Text(today(), hostOf(address))
	return len(rows), atomicfile.Update(c.downloadFile(), func([]byte) ([]byte, error) { return []byte(text), nil })
}

func get(ctx context.Context, address string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, downloadTime)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, http.NoBody)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "belay")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, errors.New(request.URL.Host + " answered " + response.Status)
	}
	document, err := io.ReadAll(io.LimitReader(response.Body, maxDownload+1))
	if len(document) > maxDownload {
		return nil, fmt.Errorf("it is over %d MiB", maxDownload>>20)
	}
	return document, err
}

func (m sourceModel) entry() Entry {
	entry := Entry{
		Window: m.Limit.Context, MaxOutput: m.Limit.Output, Price: new(m.Cost.price()),
		Blind: !slices.Contains(m.Modalities.Input, "image"),
	}
	if m.Limit.Input > 0 { // the prompt alone has a limit too
		entry.Window = min(entry.Window, m.Limit.Input+llm.Reserve(m.Limit.Input))
	}
	for _, tier := range m.Cost.Tiers {
		entry.Price.Tiers = append(entry.Price.Tiers, llm.Tier{Above: tier.Tier.Size, Price: tier.price()})
	}
	if !m.Reasoning {
		entry.Efforts = []string{}
	}
	var accepted []string
	for _, option := range m.Options {
		accepted = append(accepted, option.Values...)
		if option.Type == "toggle" {
			accepted = append(accepted, "none")
		}
	}
	levels := slices.DeleteFunc(
		slices.Clone(effort.Levels),
		func(l string) bool { return !slices.Contains(accepted, l) },
	)
	if len(levels) > 0 && !slices.Equal(levels, []string{"none"}) {
		entry.Efforts = levels
	}
	return entry
}

func (c sourceCost) price() llm.Price {
	return llm.Price{Input: c.Input, Cached: c.Cached, Written: c.Written, Output: c.Output}
}
