package instructions

import (
	"fmt"
	"slices"
)

// Explained is a source, and how it bears on one path.
type Explained struct {
	Source
	Applies      bool     `json:"applies"`
	WhyEffective string   `json:"why_effective"`
	Wins         bool     `json:"wins" doc:"It applies, and no other source overrides it."`
	OverriddenBy []string `json:"overridden_by" doc:"The sources that win where they disagree with it, weakest first."`
}

// Explain says of every source whether it applies to target, a relative file
// or folder, and which sources win over it.
func (s Set) Explain(target string) []Explained {
	target = clean(target)
	chain := slices.DeleteFunc(slices.Clone(s.Sources), func(source Source) bool {
		return !source.sent() || !source.governs(target)
	})
	explained := make([]Explained, len(s.Sources))
	for i, source := range s.Sources {
		e := Explained{Source: source, Applies: source.governs(target), OverriddenBy: []string{}}
		for _, other := range chain {
			if e.Applies && other.Precedence > source.Precedence {
				e.OverriddenBy = append(e.OverriddenBy, other.Path)
			}
		}
		e.Wins = e.Applies && source.sent() && len(e.OverriddenBy) == 0
		e.WhyEffective = e.why(target, chain)
		explained[i] = e
	}
	return explained
}

// why is given the sources that are sent for target, weakest first.
func (e Explained) why(target string, chain []Source) string {
	if !e.Applies {
		if target == "." {
			target = "the root"
		}
		return fmt.Sprintf("Does not apply to %s: it governs only %s.", target, e.reach())
	}
	applies := "Applies to " + e.reach()
	if e.ImportedBy != "" {
		applies += ", as " + e.ImportedBy + " imports it"
	}
	switch {
	case e.SameAs == e.Path:
		return applies + ". A folder above imports it, so its text is sent once."
	case !e.sent():
		return fmt.Sprintf("%s. It has the same text as %s, which is sent once.", applies, e.SameAs)
	case len(chain) == 1:
		return applies + ". Nothing overrides it."
	case e.Wins:
		runnerUp := chain[len(chain)-2]
		return fmt.Sprintf("%s. It wins over %s because it %s.", applies, runnerUp.Path, advantage(e.Source, runnerUp))
	default:
		winner := chain[len(chain)-1]
		return fmt.Sprintf("%s. Where they disagree, %s wins because it %s.", applies, winner.Path,
			advantage(winner, e.Source))
	}
}

func advantage(winner, loser Source) string {
	if loser.Origin == FromUser && winner.Origin != FromUser {
		return "is the project's"
	}
	if winner.Depth > loser.Depth || winner.Origin != loser.Origin {
		return "is in a closer folder"
	}
	return "comes later in the same folder"
}

func describe(scope string) string {
	if scope == "." {
		return "the whole workspace"
	}
	return scope + "/"
}
