package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"belay/internal/base/llm"
	"belay/internal/service/engine"
	"belay/internal/service/settings"
)

// maxOffered is how many models fit on a screen.
const maxOffered = 40

func (p *program) listModels(ctx context.Context, e *engine.Engine, args []string) error {
	list, err := e.Settings.Models(ctx, settings.Connection{Name: strings.Join(args, "")})
	if err != nil {
		return err
	}
	return p.show(list, func() {
		for _, model := range list.Models {
			p.out.printf("%s\n", modelLine(model))
		}
	})
}

func modelLine(m llm.Listing) string {
	parts := slices.Compact([]string{m.ID, m.Name})
	if m.Price != nil {
		parts = append(parts, fmt.Sprintf("$%g in, $%g out", m.Price.Input, m.Price.Output))
	}
	if m.Deprecated {
		parts = append(parts, "to be shut down "+cmp.Or(m.Retires, "some day"))
	}
	return strings.Join(parts, "  ")
}

// offerModels follows the saving of a provider while there is no default model. At a
// terminal the user picks one; elsewhere they are shown how to.
func (p *program) offerModels(
	ctx context.Context, e *engine.Engine, provider string, setup settings.Setup,
) (settings.Setup, error) {
	list, err := e.Settings.Models(ctx, settings.Connection{Name: provider})
	if err != nil {
		p.err.printf("Saved, but it lists no models. %s\n", err)
	}
	if len(list.Models) > 0 && interactive() {
		if id := p.pickModel(ctx, list.Models); id != "" {
			return e.Settings.SetDefaults(ctx, settings.Defaults{Model: provider + ":" + id})
		}
	} else {
		p.showOffer(list.Models)
	}
	p.err.printf("Choose a model with: belay model default %s:MODEL\n", provider)
	return setup, nil
}

// warnIfRefused says so if a provider that was just saved does not take its key, or cannot be reached.
func (p *program) warnIfRefused(ctx context.Context, e *engine.Engine, saved settings.NewProvider) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if _, err := e.Settings.Models(ctx, saved.Connection); err != nil {
		p.err.printf("Saved, but it lists no models. %s\n", err)
	}
}

// showOffer numbers the first of some models, and returns those. The ones with a
// price come first, since lists also hold models for speech and embeddings.
func (p *program) showOffer(models []llm.Listing) []llm.Listing {
	var usual, others []llm.Listing
	for _, m := range slices.Backward(models) { // later versions first
		if m.Price != nil && !m.Deprecated {
			usual = append(usual, m)
		} else {
			others = append(others, m)
		}
	}
	slices.SortStableFunc(others, func(a, b llm.Listing) int {
		return strings.Count(a.ID, "embed") - strings.Count(b.ID, "embed")
	})
	shown := append(usual, others...)[:min(len(models), maxOffered)]
	for i, m := range shown {
		p.err.printf("%3d  %s\n", i+1, modelLine(m))
	}
	if more := len(models) - len(shown); more > 0 {
		p.err.printf("     and %d more\n", more)
	}
	return shown
}

// pickModel returns "" if the user picks none.
func (p *program) pickModel(ctx context.Context, models []llm.Listing) string {
	for shown := p.showOffer(models); ; {
		p.err.printf("Default model (a number, part of a name to search, or Enter for none): ")
		line, _ := nextLine(ctx) // with none, no model is picked
		typed := strings.TrimSpace(line)
		if n, err := strconv.Atoi(typed); err == nil && 1 <= n && n <= len(shown) {
			return shown[n-1].ID
		}
		if _, exact := llm.FindListing(models, typed); exact || typed == "" {
			return typed
		}
		matches := slices.DeleteFunc(slices.Clone(models), func(m llm.Listing) bool {
			return !strings.Contains(strings.ToLower(m.ID+" "+m.Name), strings.ToLower(typed))
		})
		if len(matches) == 0 {
			p.err.printf("No model has that in its name.\n")
		} else {
			shown = p.showOffer(matches)
		}
	}
}
