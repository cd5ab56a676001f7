package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"belay/internal/base/fault"
	"belay/internal/base/llm"
	"belay/internal/core/failover"
	"belay/internal/host/config"
	"belay/internal/service/engine"
	"belay/internal/service/settings"
)

func (p *program) modelCommand() *cobra.Command {
	return group("model", "Set up models, pools and the router, and see their health",
		command("default NAME", "Choose the model or pool for work that names none", one("NAME"),
			func(ctx context.Context, e *engine.Engine, args []string) error {
				return p.showSetup(e.Settings.SetDefaults(ctx, settings.Defaults{Model: args[0]}))
			}),
		p.setModelCommand(), p.poolCommand(), p.routerCommand(), p.refreshCommand(),
		command("health [NAME]", "Show how each member of a model or pool stands", cobra.MaximumNArgs(1),
			func(ctx context.Context, e *engine.Engine, args []string) error {
				return p.showHealth(e.Settings.Health(ctx, settings.HealthQuery{Model: strings.Join(args, "")}))
			}),
		command("retry", "End every cooldown, so that waiting work tries again", cobra.NoArgs,
			func(ctx context.Context, e *engine.Engine, _ []string) error {
				return p.showHealth(e.Settings.Retry(ctx))
			}),
	)
}

func (p *program) refreshCommand() *cobra.Command {
	var source settings.CatalogueSource
	cmd := command("refresh", "Download today's windows and prices from models.dev", cobra.NoArgs,
		func(ctx context.Context, e *engine.Engine, _ []string) error {
			refreshed, err := e.Settings.RefreshCatalogue(ctx, source)
			if err != nil {
				return err
			}
			return p.show(refreshed, func() {
				p.out.printf("The catalogue is from %s. Models downloaded: %d.\n", refreshed.Date, refreshed.Models)
			})
		})
	cmd.Flags().StringVar(&source.URL, "url", "", "the `URL` of a copy of its api.json")
	return cmd
}

func (p *program) setModelCommand() *cobra.Command {
	var cmd *cobra.Command
	var given config.Model
	var prices []float64
	var images, reset bool
	cmd = command("set NAME", "Override what the catalogue says of a model", one("NAME"),
		func(ctx context.Context, e *engine.Engine, args []string) error {
			setup, err := e.Settings.Get(ctx)
			m := settings.ModelSettings{Name: args[0]}
			if i := slices.IndexFunc(setup.Models, func(old settings.ModelSettings) bool {
				return old.Name == m.Name
			}); i >= 0 && !reset {
				m = setup.Models[i]
			}
			m.Window, m.MaxOutput, m.Effort = cmp.Or(given.Window, m.Window), cmp.Or(given.MaxOutput,
				m.MaxOutput), cmp.Or(given.Effort, m.Effort)
			if cmd.Flags().Changed("images") {
				m.Images = &images
			}
			if given.Channels != nil {
				m.Channels = given.Channels
			}
			if prices != nil && err == nil {
				m.Price, err = priceOf(prices)
			}
			if err != nil {
				return err
			}
			return p.showSetup(e.Settings.SetModel(ctx, m))
		})
	cmd.Flags().IntVar(&given.Window, "window", 0, "its context window, in `TOKENS`")
	cmd.Flags().IntVar(&given.MaxOutput, "max-output", 0, "its longest reply, in `TOKENS`")
	cmd.Flags().StringVar(&given.Effort, "effort", "", "the `LEVEL` of reasoning: "+strings.Join(config.Efforts, ", "))
	cmd.Flags().BoolVar(&images, "images", false, "it can see images; --images=false says that it cannot")
	cmd.Flags().Float64SliceVar(&prices, "price", nil,
		"US dollars for a million tokens, as `IN,OUT[,CACHED[,WRITTEN]]`")
	cmd.Flags().StringArrayVar(&given.Channels, "channel", nil,
		"the same `MODEL` at another provider, to fall back on (repeatable)")
	cmd.Flags().BoolVar(&reset, "reset", false, "forget what was set before")
	return cmd
}

func priceOf(numbers []float64) (*llm.Price, error) {
	if len(numbers) < 2 || len(numbers) > 4 {
		return nil, fault.New(fault.Invalid, "--price takes two to four numbers, as in --price 1.25,10,0.125.")
	}
	price := &llm.Price{Input: numbers[0], Output: numbers[1]}
	for i, field := range []**float64{&price.Cached, &price.Written}[:len(numbers)-2] {
		*field = &numbers[2+i]
	}
	return price, nil
}

func (p *program) poolCommand() *cobra.Command {
	var strategy config.Policy
	var remove bool
	valid := func(_ *cobra.Command, args []string) error {
		if len(args) == 0 || remove != (len(args) == 1) {
			return errors.New("Give the pool's NAME, and then its models or --remove.")
		}
		return nil
	}
	cmd := command("pool NAME (MODEL... | --remove)", "Name a list of models that stand in for one another", valid,
		func(ctx context.Context, e *engine.Engine, args []string) error {
			if remove {
				return p.showSetup(e.Settings.RemovePool(ctx, args[0]))
			}
			return p.showSetup(e.Settings.SetPool(ctx, settings.NamedPool{
				Name: args[0], Pool: config.Pool{Models: args[1:], Strategy: strategy},
			}))
		})
	cmd.Flags().StringVar((*string)(&strategy), "strategy", "", "`HOW` to pick: ordered (the default) or balanced")
	cmd.Flags().BoolVar(&remove, "remove", false, "remove the pool")
	return cmd
}

func (p *program) routerCommand() *cobra.Command {
	var router config.Router
	cmd := command("router (--judge MODEL --cheap MODEL | --off)", "Let a small model give simple turns to a cheap one",
		cobra.NoArgs,
		func(ctx context.Context, e *engine.Engine, _ []string) error {
			return p.showSetup(e.Settings.SetRouter(ctx, router))
		})
	cmd.Flags().StringVar(&router.Judge, "judge", "", "the small `MODEL` that decides")
	cmd.Flags().StringVar(&router.Cheap, "cheap", "", "the `MODEL` for simple turns")
	cmd.Flags().Bool("off", false, "give every turn to the main model")
	cmd.MarkFlagsOneRequired("judge", "off")
	cmd.MarkFlagsMutuallyExclusive("judge", "off")
	return cmd
}

var stateWords = map[failover.State]string{
	failover.Unverified: "not tried lately", failover.Available: "available", failover.Cooling: "cooling down",
	failover.Probing: "being tried", failover.Attention: "needs attention",
}

func (p *program) showHealth(health settings.Health, err error) error {
	if err != nil {
		return err
	}
	return p.show(health, func() {
		if len(health.Choices) == 0 {
			p.err.printf("The settings name no model. Name one: belay model health NAME\n")
		}
		for _, choice := range health.Choices {
			p.out.printf("%s\n", strings.TrimSpace(choice.Name+"  "+choice.Problem))
			for _, m := range choice.Members {
				state, price := stateWords[m.State], "price unknown"
				if m.Until != nil {
					state += " until " + m.Until.Local().Format(time.DateTime)
				}
				if m.Price != nil {
					price = fmt.Sprintf("$%g in, $%g out", m.Price.Input, m.Price.Output)
				}
				facts := fmt.Sprintf("%d tokens, %s", m.Window, price)
				if m.Window == 0 {
					facts = "outside agent"
				}
				p.out.printf("  %s  %s  (%s)\n", m.Name, state, facts)
				if m.Error != "" {
					p.out.block("    ", m.Error)
				}
			}
		}
	})
}
