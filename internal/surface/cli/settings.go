package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"belay/internal/host/config"
	"belay/internal/service/engine"
	"belay/internal/service/settings"
)

func (p *program) settingsCommand() *cobra.Command {
	var cmd *cobra.Command
	var examinerModel, awayCommand string
	var ceiling config.DefaultCeiling
	given := func(name string) *bool {
		if on, _ := cmd.Flags().GetBool(name); cmd.Flags().Changed(name) {
			return &on
		}
		return nil
	}
	cmd = command("settings", "Show or set the switches", cobra.NoArgs,
		func(ctx context.Context, e *engine.Engine, _ []string) error {
			setup, err := e.Settings.Get(ctx)
			change := settings.Defaults{
				Notifications: given("notifications"), KeepAwake: given("keep-awake"),
				ResumeGoals: given("resume-goals"), Suggestions: given("suggestions"),
			}
			change.Examiner = given("examiner")
			if cmd.Flags().Changed("examiner-model") {
				change.ExaminerModel = &examinerModel
			}
			if cmd.Flags().Changed("away-command") {
				change.AwayCommand = &awayCommand
			}
			if cmd.Flags().Changed("ceiling-cost") {
				change.CeilingCost = &ceiling.Cost
			}
			if cmd.Flags().Changed("ceiling-tokens") {
				change.CeilingTokens = &ceiling.Tokens
			}
			if change != (settings.Defaults{}) {
				setup, err = e.Settings.SetDefaults(ctx, change)
			}
			if err != nil {
				return err
			}
			return p.show(setup, func() {
				p.out.printf("notifications  %t\nkeep-awake     %t\nresume-goals   %t\nsuggestions    %t\n",
					setup.Away.Notifications, setup.Away.KeepAwake, setup.Away.ResumeGoals, setup.Suggestions)
				p.out.printf("away-command   %s\n", cmp.Or(setup.Away.Command, "none"))
				p.out.printf("examiner       %t\nexaminer-model %s\n", setup.Examiner.Enabled,
					cmp.Or(setup.Examiner.Model, "the goal's own"))
				p.out.printf("ceiling-cost   %g\nceiling-tokens %d\n", setup.Ceiling.Cost, setup.Ceiling.Tokens)
				p.out.printf("\nAll settings are in %s\n", setup.ConfigFile)
			})
		})
	cmd.Flags().Bool("notifications", false, "notify when a session needs you, or its goal stops or ends")
	cmd.Flags().Bool("keep-awake", false, "keep the computer from sleeping for idleness while a goal runs")
	cmd.Flags().Bool("resume-goals", false, "resume interrupted goals when the window or the server starts")
	cmd.Flags().StringVar(&awayCommand, "away-command", "",
		"a command (`CMD`) that gets a line of JSON when a goal ends or needs you; empty for none")
	cmd.Flags().Bool("suggestions", false, "suggest your next message in the window")
	cmd.Flags().Bool("examiner", false, "have a fresh model examine a goal's work before it counts as proven")
	cmd.Flags().StringVar(&examinerModel, "examiner-model", "",
		"the examiner's model (`NAME`); empty for the goal's own")
	cmd.Flags().Float64Var(&ceiling.Cost, "ceiling-cost", 0, "pause a goal that has no limit at `USD`; 0 is never")
	cmd.Flags().IntVar(&ceiling.Tokens, "ceiling-tokens", 0, "likewise at `N` tokens, where there is no price")
	return cmd
}
