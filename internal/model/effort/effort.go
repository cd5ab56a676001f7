// Package effort fits a level of reasoning effort to what a model accepts.
package effort

import (
	"regexp"
	"slices"
	"strings"

	"belay/internal/base/llm"
)

// Levels are the levels of effort, lowest first.
var Levels = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

// families says which levels a model accepts, where the catalogue does not. The
// first match counts.
var families = []struct{ id, levels string }{
	{`gpt-[34]|gpt-5.*-chat|gemini-(1|2\.0)`, ""},
	{`gpt-5-pro`, "high"},
	{`gpt-5\.\d+-pro`, "medium high xhigh"},
	{`gpt-5\.(1-codex-max|[2-5]-codex)`, "low medium high xhigh"},
	{`gpt-5(\.1)?-codex|gpt-oss|(^|/)o[134]\b`, "low medium high"},
	{`gpt-5($|-)`, "minimal low medium high"},
	{`gpt-5\.1\b`, "none low medium high"},
	{`gpt-5\.[2-5]\b`, "none low medium high xhigh"},
	{`gpt-5\.|gpt-[6-9].*-(luna|terra)`, "none low medium high xhigh max"},
	{`gpt-[6-9]`, "low medium high xhigh max"},
	{`kimi-k[3-9]|glm-(5[.-][3-9]|[6-9])`, "low high max"},
	{`gemini-2\.5-flash`, "none low medium high"},
	{`gemini-3-pro`, "low high"},
	{`gemini`, "low medium high"},
	{`^deepseek-(v[4-9]|flash|pro)`, "none low high max"},
	{`claude.*(4[-.]6|mythos-preview)`, "none low medium high max"},
	{`claude`, "none low medium high xhigh max"},
	{``, "none low medium high"},
}

// Fit returns the highest level that a model accepts, up to the one asked for;
// failing that, its lowest. Only "none" turns reasoning off. It returns "" if
// nothing is to be sent.
func Fit(p llm.Profile) string {
	asked, levels := p.Effort, p.Efforts
	rank := slices.Index(Levels, asked)
	if rank < 0 {
		return asked // a level newer than this list is for the server to judge
	}
	if levels == nil {
		levels = accepted(strings.ToLower(p.ID))
	}
	fitted := ""
	for _, level := range levels {
		if (level != "none" || asked == "none") && (fitted == "" || slices.Index(Levels, level) <= rank) {
			fitted = level
		}
	}
	return fitted
}

func accepted(id string) []string {
	for _, family := range families {
		// Compiled here, the patterns cost nothing at start-up.
		if regexp.MustCompile(family.id).MatchString(id) {
			return strings.Fields(family.levels)
		}
	}
	return nil
}
