package catalogue

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"belay/internal/base/text"
)

var (
	// version matches the 5.5 of both gpt-5.5-pro and claude-opus-5-5, but no date.
	version = text.LazyRegexp(`(\d{1,2})(?:[.-](\d{1,2}))?\b`)
	dated   = text.LazyRegexp(`-(20\d\d-?\d\d-?\d\d|latest|preview)$`)
	// closed matches the models that only their makers run. Anyone's server may have
	// one of the others, with any window.
	closed = text.LazyRegexp(`^(claude-|gpt-\d|gemini-|grok-)`)
)

// lineage is an id taken apart: claude-opus-5-5 has the brand "claude", the line
// "claude-opus-" and the version 5.5.
type lineage struct {
	brand, line string
	version     []int
}

func lineageOf(id string) (lineage, bool) {
	id = dated().ReplaceAllString(strings.ToLower(id), "")
	at := version().FindStringSubmatchIndex(id)
	if at == nil {
		return lineage{}, false
	}
	major, _ := strconv.Atoi(id[at[2]:at[3]])
	minor, _ := strconv.Atoi(id[max(at[4], 0):max(at[5], 0)]) // absent, it is 0
	brand, _, _ := strings.Cut(path.Base(id[:at[0]]+"-"), "-")
	return lineage{brand, id[:at[0]] + id[at[1]:], []int{major, minor}}, brand != ""
}

// byFamily gives a model that is newer than the tables the limits of the one before
// it: in its own line if there is one, else of its brand.
func (c Catalogue) byFamily(host, id string) Entry {
	hosts := []string{host}
	if !c.has(host) {
		hosts, id = makers, path.Base(id)
		if !closed().MatchString(id) {
			return Entry{}
		}
	}
	asked, versioned := lineageOf(id)
	if !versioned {
		return Entry{}
	}
	var best Entry
	var bestRank []int
	for _, t := range c.all() {
		for _, host := range hosts {
			for other := range t.ids(host) {
				rank := asked.rank(other)
				if rank == nil || slices.Compare(rank, bestRank) <= 0 {
					continue
				}
				entry, _ := t.find(host, other)
				best = Entry{
					Window:    entry.Window,
					MaxOutput: entry.MaxOutput,
					DearAbove: entry.DearAbove,
					Relative:  other,
				}
				bestRank = rank
			}
		}
	}
	return best
}

// rank says how well another model stands in for this one: the greater the better,
// and nil for not at all. Among equals the shortest name is the plainest model.
func (l lineage) rank(id string) []int {
	if !strings.Contains(strings.ToLower(id), l.brand) {
		return nil
	}
	other, versioned := lineageOf(id)
	if !versioned || other.brand != l.brand || slices.Compare(other.version, l.version) > 0 {
		return nil
	}
	sameLine := 0
	if other.line == l.line {
		sameLine = 1
	}
	return []int{sameLine, other.version[0], other.version[1], -len(id)}
}
