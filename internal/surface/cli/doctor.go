package cli

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"belay/internal/base/disk"
	"belay/internal/host/config"
	"belay/internal/service/doctor"
	"belay/internal/service/engine"
	"belay/internal/service/settings"
)

var severityStyles = map[doctor.Severity]style{doctor.Fine: green, doctor.Warning: yellow, doctor.Problem: red}

func (p *program) doctorCommand() *cobra.Command {
	var project string
	cmd := &cobra.Command{
		Use: "doctor", Short: "Check settings, keys, providers, the sandbox, Git and storage", Args: cobra.NoArgs,
		Long: "Check all that Belay depends on, and say how to mend what is wrong.\nIt asks no model. " +
			"It exits with 1 if it finds a problem.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			home, err := config.FindHome()
			if err != nil {
				return err
			}
			diagnosis := engine.Doctor(cmd.Context(), home, cmp.Or(project, projectHere()))
			if !diagnosis.OK {
				p.exit = exitFailed
			}
			return p.show(diagnosis, func() {
				for _, finding := range diagnosis.Findings {
					p.out.in(severityStyles[finding.Status]).printf("%-7s", finding.Status)
					p.out.printf("  %-13s  %s\n", finding.Area, finding.Message)
					if finding.Fix != "" {
						p.out.printf("%24s%s\n", "", finding.Fix)
					}
				}
				p.out.printf("\nTo report a fault, attach %s. It holds no conversation or secret.\n", diagnosis.Log)
			})
		},
	}
	cmd.Flags().StringVar(&project, "workspace", "",
		"also list what goes unused in the project in `DIR` (default: the current folder)")
	return cmd
}

// projectHere passes over the home and the folders above it, which would take long to search.
func projectHere() string {
	dir, err := os.Getwd()
	if _, holdsHome := disk.Rel(dir, settings.UserHome()); err != nil || holdsHome {
		return ""
	}
	return dir
}
