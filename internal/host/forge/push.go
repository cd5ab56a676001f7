// Package forge pushes a branch, and speaks to GitHub and GitLab through the user's own
// `gh` and `glab`. Nothing here is called but by the user's own action.
package forge

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"slices"
	"strings"

	"belay/internal/base/fault"
	"belay/internal/base/text"
	"belay/internal/host/git"
)

// Remote is where a branch goes.
type Remote struct {
	Name    string
	Address string // without any login
	page    *url.URL
}

// RemoteFor returns the remote to which Git would push work that is meant for the branch base.
func RemoteFor(ctx context.Context, dir, base string) (Remote, error) {
	out, err := git.Run(ctx, dir, "remote")
	names := strings.Fields(out)
	if err != nil || len(names) == 0 {
		return Remote{}, fault.New(fault.Invalid, "The repository has no remote to push to.")
	}
	chosen := []string{
		git.Setting(ctx, dir, "branch."+base+".pushRemote"), git.Setting(ctx, dir, "remote.pushDefault"),
		git.Setting(ctx, dir, "branch."+base+".remote"), "origin", names[0],
	}
	name := chosen[slices.IndexFunc(chosen, func(name string) bool { return slices.Contains(names, name) })]
	r := Remote{Name: name, Address: git.Setting(ctx, dir, "remote."+name+".url")}
	r.page = pageOf(r.Address)
	if r.page != nil {
		r.Address = r.page.String()
	}
	return r, nil
}

var scpAddress = text.LazyRegexp(`^(?:[^@/]+@)?([^:/\\]{2,}):([^/].*)$`)

// pageOf returns a repository's web page, or nil for one on a disk.
func pageOf(address string) *url.URL {
	if match := scpAddress().FindStringSubmatch(address); match != nil {
		address = "ssh://" + match[1] + "/" + match[2]
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" {
		return nil
	}
	page := &url.URL{Scheme: u.Scheme, Host: u.Host, Path: strings.TrimSuffix(strings.TrimRight(u.Path, "/"), ".git")}
	if u.Scheme != "http" && u.Scheme != "https" {
		page.Scheme, page.Host = "https", u.Hostname()
	}
	return page
}

func (r Remote) isAt(forge string) bool { return r.page != nil && strings.Contains(r.page.Host, forge) }

// Push is one push of a branch.
type Push struct {
	Remote       Remote
	Branch, Base string
	// Last is the commit that Belay pushed before, if any. It alone may be replaced.
	Last    string
	NoHooks bool
}

var offeredPage = text.LazyRegexp(`remote: +(https?://\S+(?:pull|merge_request|compare)\S*)`)

// Run pushes, and returns the address at which a pull request can be opened, or else the remote's.
func (p Push) Run(ctx context.Context, user git.User) (string, error) {
	ref := "refs/heads/" + p.Branch
	args := []string{"git", "push", "--no-follow-tags", "--recurse-submodules=no"}
	if p.Last != "" {
		args = append(args, "--force-with-lease="+ref+":"+p.Last)
	}
	if p.NoHooks {
		args = slices.Insert(args, 1, "-c", "core.hooksPath="+os.DevNull)
	}
	_, remarks, err := user.Run(ctx, git.Command{Argv: append(args, "--", p.Remote.Name, ref+":"+ref)})
	if err != nil {
		return "", fault.New(fault.Conflict, "The branch %s is there, but could not be pushed: %w", p.Branch, err)
	}
	if offered := offeredPage().FindStringSubmatch(remarks); offered != nil {
		return offered[1], nil
	}
	return p.comparePage(), nil
}

func (p Push) comparePage() string {
	switch {
	case p.Remote.isAt("github"):
		return p.Remote.page.JoinPath("compare", cmp.Or(p.Base, "HEAD")+"..."+p.Branch).String() + "?expand=1"
	case p.Remote.isAt("gitlab"):
		query := url.Values{"merge_request[source_branch]": {p.Branch}, "merge_request[target_branch]": {p.Base}}
		return p.Remote.page.JoinPath("-/merge_requests/new").String() + "?" + query.Encode()
	default:
		return p.Remote.Address
	}
}
