package llm

import "cmp"

// Price is what a model costs, in US dollars for a million tokens.
type Price struct {
	Input   float64  `toml:"input" json:"input"`
	Cached  *float64 `toml:"cached" json:"cached,omitempty"`   // default: as Input
	Written *float64 `toml:"written" json:"written,omitempty"` // likewise
	Output  float64  `toml:"output" json:"output"`

	Tiers []Tier `json:"-"` // from the lowest; only a catalogue or a provider gives them
}

// Tier is the price of the whole of a request whose prompt is above some length.
type Tier struct {
	Above int // in tokens
	Price
}

// Of returns the cost of a request. With no price that is unknown, never zero.
func (p *Price) Of(u Usage) *float64 {
	if p == nil {
		return nil
	}
	for _, tier := range p.Tiers {
		if u.Input > tier.Above {
			p = &tier.Price
		}
	}
	cached, written := *cmp.Or(p.Cached, &p.Input), *cmp.Or(p.Written, &p.Input)
	return new(
		(float64(max(0, u.Input-u.Cached-u.Written))*p.Input + float64(u.Cached)*cached + float64(u.Written)*written +
			float64(u.Output)*p.Output) / 1e6)
}
