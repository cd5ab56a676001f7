// Package doctor looks at all that Belay depends on. It asks no model, and works
// without the data, which may be the very thing that cannot be opened.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"belay/internal/base/bytesize"
	"belay/internal/base/diag"
	"belay/internal/base/llm"
	"belay/internal/base/secret"
	"belay/internal/extend/extension"
	"belay/internal/host/config"
	"belay/internal/host/git"
	"belay/internal/host/process"
	"belay/internal/host/sandbox"
	"belay/internal/model/relay"
	"belay/internal/service/extensions"
	"belay/internal/service/library"
	"belay/internal/service/settings"
)

// Diagnosis is the reply of Diagnose.
type Diagnosis struct {
	OK       bool      `json:"ok" doc:"No finding is a problem."`
	Findings []Finding `json:"findings"`
	Log      string    `json:"log" doc:"The diagnostic log, which holds no conversation or secret."`
}

// Finding is one thing that was looked at.
type Finding struct {
	Area    string   `json:"area" enum:"configuration,keys,providers,models,agents,sandbox,git,storage,setup"`
	Status  Severity `json:"status" enum:"ok,warning,problem"`
	Message string   `json:"message"`
	Fix     string   `json:"fix,omitempty" doc:"What to do, where the message does not say."`
}

// Severity is how much a finding matters.
type Severity string

// The severities.
const (
	Fine    Severity = "ok"
	Warning Severity = "warning" // Belay works, with less
	Problem Severity = "problem"
)

// Storage opens the data and looks for damage. It returns the bytes free on its disk,
// or a negative number if the disk does not say.
type Storage func(context.Context) (free int64, err error)

// Diagnose looks at the home of these settings, and at what of the user's setup
// goes unused there and in the project, if one is given.
func Diagnose(ctx context.Context, s settings.Settings, project string, storage Storage) Diagnosis {
	home := s.Home()
	cfg, err := config.Load(home)
	findings := []Finding{{"configuration", Fine, home.File() + " has no mistakes.", ""}}
	if err != nil {
		findings[0].Status, findings[0].Message, cfg = Problem, err.Error(), config.Defaults()
	} else {
		findings = append(findings, checkModels(ctx, s, cfg)...)
		findings = append(findings, checkAgents(ctx, cfg)...)
	}
	findings = append(findings, checkExtensions(home)...)
	findings = append(findings, checkSetup(ctx, s, project)...)
	if err := process.LoginFailure(); err != nil {
		findings = append(findings, Finding{"configuration", Warning, err.Error(), ""})
	}
	findings = append(findings, checkSandbox(ctx, home), checkGit(ctx))
	findings = append(findings, checkStorage(ctx, home, cfg, storage)...)
	return Diagnosis{
		OK: !slices.ContainsFunc(findings, func(f Finding) bool { return f.Status == Problem }), Findings: findings,
		Log: diag.File(home.Data),
	}
}

func checkModels(ctx context.Context, s settings.Settings, cfg config.Config) []Finding {
	kept := secret.Open(s.Home().Config)
	if _, err := cfg.Choose("any"); !cfg.HasProvider() && !cfg.UsesAgents(cfg.Model) {
		return []Finding{{"providers", Problem, err.Error(), ""}}
	}
	accounts, keys := cfg.Accounts(), &relay.Keys{Kept: kept}
	found, listings := make([][]Finding, len(accounts)), make([][]llm.Listing, len(accounts))
	var all sync.WaitGroup
	for i, account := range accounts {
		all.Go(func() { found[i], listings[i] = checkAccount(ctx, s, keys, account) })
	}
	all.Wait()
	known := s.Catalogue()
	findings := append(slices.Concat(found...), checkCatalogue(known.Date()))
	findings = append(findings, checkHeaders(cfg)...)
	if cfg.Model == "" {
		findings = append(findings, Finding{
			"models", Warning, "There is no default model.",
			"Run `belay model default NAME`, or pass --model each time.",
		})
	}
	for _, use := range cfg.Uses() {
		if use.Err != nil {
			findings = append(findings, Finding{
				"models", Problem, fmt.Sprintf("%s, named as %s: %s", use.Model, use.By, use.Err), "",
			})
		}
		for _, outside := range use.Choice.Outside {
			finding := Finding{"models", Fine, outside.Member + " starts, and opens a session.", ""}
			if slices.Contains(findings, finding) {
				continue
			}
			if _, err := s.Models(ctx, settings.Connection{Name: outside.Member}); err != nil {
				finding.Status, finding.Message = Problem, err.Error()
			}
			findings = append(findings, finding)
		}
		choice := relay.Choose(use.Choice, known, "")
		for _, m := range use.Choice.Members {
			if finding := checkMember(choice.Members[m.Name],
				listings[slices.Index(accounts, m.Account)]); !slices.Contains(findings, finding) {
				findings = append(findings, finding)
			}
		}
	}
	return findings
}

// checkAgents offers the outside agents that are installed, and says what they lack.
func checkAgents(ctx context.Context, cfg config.Config) (findings []Finding) {
	for _, agent := range settings.FindAgents(ctx, cfg).Agents {
		finding := Finding{"agents", Fine, agent.Title + " is installed.", ""}
		if cfg.Model == "" {
			finding.Fix = "To work through its login, with no API key, run `belay model default " + agent.Name + "`."
		} else if cfg.Model != agent.Name {
			finding.Message += " Choose it with --model " + agent.Name + "."
		}
		findings = append(findings, finding)
		for _, lack := range []string{agent.Problem, agent.Warning} {
			if lack != "" {
				findings = append(findings, Finding{"agents", Warning, lack, ""})
			}
		}
	}
	return findings
}

func checkAccount(
	ctx context.Context, s settings.Settings, keys *relay.Keys, account config.Account,
) (findings []Finding, listed []llm.Listing) {
	name, other, named := strings.Cut(account.Label, "/")
	addKey := "Run `belay provider add " + name
	if named {
		addKey += " --account " + other
	}
	addKey += "` to enter a key."
	if account.Key.Env != "" {
		addKey = "Set " + account.Key.Env + " to a valid key."
	}
	var err error
	endpoint := account.Endpoint
	endpoint.Key, err = keys.Get(ctx, account)
	if err != nil {
		return []Finding{
			{
				"keys", Problem,
				fmt.Sprintf("The key for %s cannot be read: %s", account.Label, strings.TrimSpace(err.Error())),
				"Mend where it comes from, or remove that from config.toml. " + addKey,
			},
		}, nil
	}
	listed, err = s.ListAt(ctx, endpoint)
	switch failure, _ := errors.AsType[*llm.Error](err); {
	case err == nil && endpoint.Key != "":
		findings = append(findings, Finding{"keys", Fine, account.Label + " has a key.", ""})
	case err == nil:
	case failure != nil && failure.Kind == llm.Auth && endpoint.Key == "":
		return []Finding{{"keys", Problem, account.Label + " needs a key, and has none.", addKey}}, nil
	case failure != nil && failure.Kind == llm.Auth:
		return []Finding{{"keys", Problem, account.Label + ": " + err.Error(), addKey}}, nil
	case failure != nil && failure.Kind == llm.NotFound: // some gateways answer requests but list nothing
		return []Finding{{"providers", Warning, account.Label + " lists no models. " + err.Error(), ""}}, nil
	default:
		return []Finding{{"providers", Problem, account.Label + ": " + err.Error(), ""}}, nil
	}
	return append(findings, Finding{
		"providers", Fine,
		fmt.Sprintf("%s answers at %s. Models listed: %d.", account.Label, endpoint.BaseURL, len(listed)), "",
	}), listed
}

func checkExtensions(home config.Home) (findings []Finding) {
	found := extension.Find(extension.Places{Belay: home.Config}, nil, func(extension.Origin) bool { return true })
	for _, problem := range found.Problems {
		findings = append(findings, Finding{"configuration", Problem, problem.Err.Error(), ""})
	}
	for _, sentence := range found.Unusable() {
		findings = append(findings, Finding{"configuration", Problem, sentence, "Mend it or remove it."})
	}
	return findings
}

func checkSetup(ctx context.Context, s settings.Settings, project string) (findings []Finding) {
	surveyor := extensions.New(s, library.New(nil, nil, s), &extension.Pool{}) // a list needs no data
	found, err := surveyor.List(ctx, extensions.ExtensionsQuery{Workspace: project})
	if err != nil {
		return []Finding{{"setup", Warning, err.Error(), ""}}
	}
	for _, unused := range found.Unused {
		if unused.File != found.HooksFile { // checkExtensions has those
			findings = append(findings, Finding{"setup", Warning, unused.File + ": " + unused.Reason, ""})
		}
	}
	return findings
}

func checkSandbox(ctx context.Context, home config.Home) Finding {
	err := sandbox.Available()
	if err == nil {
		err = process.TrySandbox(ctx, home.Folders())
	}
	if err != nil {
		return Finding{
			"sandbox", Warning, "Commands cannot be confined: " + err.Error(),
			"The auto mode asks before commands. " +
				"Allow the usual ones with `belay permission allow`, or use full in a container.",
		}
	}
	return Finding{"sandbox", Fine, "Commands can be confined.", ""}
}

func checkGit(ctx context.Context) Finding {
	version, err := git.Run(ctx, ".", "--version")
	if err != nil {
		return Finding{
			"git", Warning, "Git cannot be run: " + err.Error(),
			"Install it and put it on PATH. Snapshots work without it, but a fork gets no history.",
		}
	}
	return Finding{"git", Fine, "Found " + strings.TrimSpace(version) + ".", ""}
}

func checkStorage(ctx context.Context, home config.Home, cfg config.Config, storage Storage) []Finding {
	free, err := storage(ctx)
	if err != nil {
		return []Finding{{"storage", Problem, err.Error(), ""}}
	}
	findings := []Finding{{"storage", Fine, "The data in " + home.Data + " is sound.", ""}}
	if free >= 0 && free < int64(cfg.Snapshots.MinFree) {
		findings = append(findings, Finding{
			"storage", Problem, fmt.Sprintf("The disk has %s free, so snapshots are not taken.", bytesize.Size(free)),
			"Free some space, or lower snapshots.min_free.",
		})
	}
	return findings
}
