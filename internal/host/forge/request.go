package forge

import (
	"context"
	"encoding/json"
	"strings"

	"belay/internal/base/fault"
	"belay/internal/base/text"
	"belay/internal/host/git"
)

// Tool is the user's program for a forge.
type Tool string

// The tools.
const (
	GitHub Tool = "gh"
	GitLab Tool = "glab"
)

// ToolFor returns the installed tool that suits a remote, or "".
func ToolFor(user git.User, r Remote) Tool {
	switch {
	case user.Has(string(GitHub)) && !r.isAt("gitlab") && !r.isAt("bitbucket") && !r.isAt("codeberg"):
		return GitHub
	case user.Has(string(GitLab)) && !r.isAt("github") && !r.isAt("bitbucket") && !r.isAt("codeberg"):
		return GitLab
	default:
		return ""
	}
}

// Request is a pull request.
type Request struct {
	Branch, Base string
	Title, Body  string
	Draft        bool
	URL          string // of the one that was opened before, if any
}

// GitHub takes 65,536 characters. glab gets the body as an argument, and Windows takes 32,767 in all.
var maxBody = map[Tool]int{GitHub: 60_000, GitLab: 30_000}

var printedURL = text.LazyRegexp(`https?://\S+`)

// Open opens a pull request, or brings the one that is open up to date. It returns its address.
func (t Tool) Open(ctx context.Context, user git.User, r Request) (string, error) {
	if len(r.Body) > maxBody[t] {
		r.Body = strings.ToValidUTF8(r.Body[:maxBody[t]], "") + "\n\n[The report is cut here.]\n"
	}
	commands := []git.Command{t.create(r)}
	if r.URL != "" && t.isOpen(ctx, user, r) {
		commands = t.update(r)
	} else {
		r.URL = ""
	}
	for _, command := range commands {
		printed, _, err := user.Run(ctx, command)
		if err != nil {
			return "", fault.New(fault.Conflict, "The branch %s is pushed, but has no pull request: %w", r.Branch, err)
		}
		if found := printedURL().FindAllString(printed, -1); r.URL == "" && found != nil {
			r.URL = found[len(found)-1]
		}
	}
	return r.URL, nil
}

func (t Tool) create(r Request) git.Command {
	c := git.Command{
		Argv: []string{"gh", "pr", "create", "--head", r.Branch, "--title", r.Title, "--body-file", "-"}, Input: r.Body,
	}
	baseFlag := "--base"
	if t == GitLab {
		c = git.Command{Argv: []string{
			"glab", "mr", "create", "--source-branch", r.Branch, "--title", r.Title, "--description", r.Body, "--yes",
		}}
		baseFlag = "--target-branch"
	}
	if r.Base != "" {
		c.Argv = append(c.Argv, baseFlag, r.Base)
	}
	if r.Draft {
		c.Argv = append(c.Argv, "--draft")
	}
	return c
}

func (t Tool) update(r Request) []git.Command {
	if t == GitLab {
		state := map[bool]string{true: "--draft", false: "--ready"}[r.Draft]
		return []git.Command{{Argv: []string{"glab", "mr", "update", r.Branch, "--description", r.Body, state}}}
	}
	ready := git.Command{Argv: []string{"gh", "pr", "ready", r.URL}}
	if r.Draft {
		ready.Argv = append(ready.Argv, "--undo")
	}
	return []git.Command{{Argv: []string{"gh", "pr", "edit", r.URL, "--body-file", "-"}, Input: r.Body}, ready}
}

// isOpen takes it to be, unless the tool says otherwise.
func (t Tool) isOpen(ctx context.Context, user git.User, r Request) bool {
	view := []string{"gh", "pr", "view", r.URL, "--json", "state"}
	if t == GitLab {
		view = []string{"glab", "mr", "view", r.URL[strings.LastIndexByte(r.URL, '/')+1:], "--output", "json"}
	}
	printed, _, _ := user.Run(ctx, git.Command{Argv: view})
	var found struct{ State string }
	_ = json.Unmarshal([]byte(printed), &found)
	return !strings.EqualFold(found.State, "closed") && !strings.EqualFold(found.State, "merged")
}

// Issue is an issue on GitHub.
type Issue struct{ Title, Body string }

var issueAddress = text.LazyRegexp(`^https://[\w.-]+/[\w.-]+/[\w.-]+/issues/\d+/?([#?]\S*)?$`)

// IsIssue reports whether a text is nothing but an issue's address.
func IsIssue(text string) bool { return issueAddress().MatchString(text) }

// ReadIssue fetches the issue at an address.
func ReadIssue(ctx context.Context, user git.User, address string) (issue Issue, _ error) {
	if !user.Has(string(GitHub)) {
		return issue, fault.New(fault.Invalid, "Reading an issue needs GitHub's gh, which is not installed.")
	}
	view := []string{"gh", "issue", "view", address, "--json", "title,body"}
	printed, _, err := user.Run(ctx, git.Command{Argv: view})
	if err == nil {
		err = json.Unmarshal([]byte(printed), &issue)
	}
	if err != nil {
		return issue, fault.New(fault.Invalid, "The issue %s cannot be read: %w", address, err)
	}
	return issue, nil
}
