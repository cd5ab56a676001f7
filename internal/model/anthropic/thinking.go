package anthropic

import (
	"fmt"
	"strconv"
	"strings"

	"belay/internal/base/text"
	"belay/internal/model/effort"
	"belay/internal/model/transport"
)

const (
	leastBudget = 1024
	noThinking  = `,"thinking":{"type":"disabled"}`
	adaptive    = `,"thinking":{"type":"adaptive","display":"summarized"}`
)

var (
	budgets = map[string]int{
		"minimal": leastBudget, "low": 4096, "medium": 10_000, "high": 16_000, "xhigh": 24_000, "max": 32_000,
	}
	// version matches both claude-3-7-sonnet and claude-opus-4-6, but no date.
	version = text.LazyRegexp(`claude\D*(\d)(?:[-.](\d)\b)?`)
)

// thinking is how a request asks for an effort.
type thinking struct {
	fields   string
	budgeted bool
	effort   string
}

// thinkingFor knows that Claude thinks on a budget from 3.7, adaptively from 4.6,
// and always from 5.5. Other makers' models on this wire take a budget.
func thinkingFor(o transport.Opening, maxOutput int) thinking {
	id, level := strings.ToLower(o.ID), o.Effort
	generation := 45
	if match := version().FindStringSubmatch(id); match != nil {
		generation, _ = strconv.Atoi((match[1] + match[2] + "0")[:2])
	}
	always := generation >= 55 || strings.Contains(id, "fable") || strings.Contains(id, "mythos")
	adapts := always || generation >= 46
	switch {
	case o.Fields["thinking"] != nil:
		return thinking{}
	case level == "" && adapts && len(o.Tools) > 0 && !o.Refused[noAdaptive]:
		// Unasked, some do not think, and the others think in silence. A short question with no tools needs neither.
		return thinking{fields: adaptive}
	case level == "", generation < 37:
		return thinking{}
	case level == "none" && !always:
		return thinking{fields: noThinking}
	case level == "none":
		o.Effort = "low"
	}
	if adapts {
		return thinking{fields: adaptive, effort: effort.Fit(o.Profile)}
	}
	// The budget is part of the output, and the answer needs room too.
	budget := min(budgets[level], maxOutput/2)
	if budget < leastBudget {
		return thinking{}
	}
	return thinking{fields: fmt.Sprintf(`,"thinking":{"type":"enabled","budget_tokens":%d}`, budget), budgeted: true}
}
