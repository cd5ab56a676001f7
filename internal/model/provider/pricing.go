package provider

import (
	"math"
	"strconv"

	"belay/internal/base/llm"
)

// pricing is OpenRouter's: US dollars for one token, in strings. Hosts that use the
// same names for numbers mean other units, and are not read.
type pricing struct {
	Prompt, Completion string
	Cached             string `json:"input_cache_read"`
	Written            string `json:"input_cache_write"`
	Above              int    `json:"min_prompt_tokens"`
	Overrides          []pricing
}

func (p pricing) price() *llm.Price {
	input, output := perMillion(p.Prompt), perMillion(p.Completion)
	if input == nil || output == nil {
		return nil
	}
	price := &llm.Price{Input: *input, Cached: perMillion(p.Cached), Written: perMillion(p.Written), Output: *output}
	for _, override := range p.Overrides {
		if dearer := override.price(); dearer != nil && override.Above > 0 {
			price.Tiers = append(price.Tiers, llm.Tier{Above: override.Above, Price: *dearer})
		}
	}
	return price
}

func perMillion(perToken string) *float64 {
	const dearest = 0.01 // above that, it is not the price of one token
	amount, err := strconv.ParseFloat(perToken, 64)
	if err != nil || !(amount > 0 && amount < dearest) {
		return nil
	}
	return new(math.Round(amount*1e12) / 1e6)
}
