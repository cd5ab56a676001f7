package llm

import "cmp"

// Price is what a model costs, in US dollars for a million tokens.
type Price struct {
	Input  float64  `toml:"input"`
	Cached *float64 `toml:"cached"` // default: as Input
	Output float64  `toml:"output"`
}

// Of returns the cost of a request. With no price that is unknown, never zero.
func (p *Price) Of(u Usage) *float64 {
	if p == nil {
		return nil
	}
	cached := *cmp.Or(p.Cached, &p.Input)
	return new((float64(max(0, u.Input-u.Cached))*p.Input + float64(u.Cached)*cached + float64(u.Output)*p.Output) / 1e6)
}
