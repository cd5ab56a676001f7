package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"belay/internal/core/permission"
	"belay/internal/host/web"
	"belay/internal/work/acpclient"
	"belay/internal/work/tool"
)

// request puts an outside agent's call in the terms of Belay's own tools.
func (t *outsideTurn) request(call acpclient.Call) permission.Request {
	var file string
	if len(call.Paths) > 0 {
		file = t.Tools.Resolve(call.Paths[0])
	}
	own := offeredTool(call)
	switch {
	case call.Kind == "execute":
		policy := t.Permissions.Policy()
		return permission.Request{
			Tool: "shell", Effect: permission.Execute, Subject: cmp.Or(call.Command, call.Title),
			Unsandboxed: t.outside.Confines(policy) && t.outside.leavesSandbox(call, policy),
		}
	case file != "" && (call.Kind == "edit" || call.Kind == "delete" || call.Kind == "move"):
		return permission.Request{Tool: "edit_file", Effect: permission.Write, Subject: file}
	case file != "" && call.Kind == "read":
		return permission.Request{Tool: "read_file", Effect: permission.Read, Subject: file}
	case call.Name == "Glob" || call.Kind == "search" && call.Title == "glob":
		return permission.Request{Tool: "list_files", Effect: permission.Read, Subject: cmp.Or(file, ".")}
	case call.Kind == "search":
		return permission.Request{Tool: "search", Effect: permission.Read, Subject: cmp.Or(file, ".")}
	case call.Kind == "fetch" && call.URL != "":
		return permission.Request{Tool: "web_fetch", Effect: permission.Fetch, Subject: call.URL}
	case call.Name == "WebSearch":
		return permission.Request{Tool: "web_fetch", Effect: permission.Fetch, Subject: call.Title}
	case own != "" && call.Kind == "other":
		return permission.Request{Tool: own, Effect: permission.Note}
	case changesNothing(call):
		return permission.Request{Tool: call.Kind, Effect: permission.Note, Subject: call.Title}
	case strings.HasPrefix(call.Name, "mcp__"):
		return permission.Request{Tool: call.Name, Effect: permission.Call, Subject: call.Title}
	default:
		return permission.Request{Tool: call.Kind, Effect: permission.Call, Subject: call.Title}
	}
}

// offeredTool returns the tool of Belay's that a call is of, or "". Some agents
// name it only in the call's title.
func offeredTool(call acpclient.Call) string {
	for _, spec := range tool.Specs() {
		inTitle := call.Name == "" && strings.Contains(call.Title, "belay") && strings.Contains(call.Title, spec.Name)
		if tool.Describe(spec.Name).ForOutsideAgents && (inTitle || call.Name == "mcp__belay__"+spec.Name) {
			return spec.Name
		}
	}
	return ""
}

// claudeNotes are Claude Code's tools that touch only its own session.
var claudeNotes = []string{"ToolSearch", "Skill", "TaskOutput", "TaskStop", "ListAgents", "ReportFindings"}

// changesNothing knows those, Claude Code's plans, and its subagents,
// each of whose calls is asked about. A subagent with isolation gets a Git worktree.
func changesNothing(call acpclient.Call) bool {
	var input struct{ Isolation string }
	_ = json.Unmarshal(call.Input, &input) // it has no fixed shape
	return slices.Contains(claudeNotes, call.Name) || call.Name != "" && call.Kind == "think" && input.Isolation == ""
}

// judge rules on a call that the agent asks about. Only a rule or the full mode lets
// it go beyond what its sandbox would allow a command or, with none, the workspace's files.
func (t *outsideTurn) judge(ctx context.Context, call acpclient.Call) permission.Verdict {
	policy := t.Permissions.Policy()
	policy.Sandboxed = t.outside.Confines(policy)
	verdict := permission.Verdict{Decision: permission.Allow}
	for i := range max(1, len(call.Paths)) {
		one := call
		one.Paths = call.Paths[min(i, len(call.Paths)):]
		r := t.request(one)
		if address, err := url.Parse(r.Subject); err == nil && r.Effect == permission.Fetch && policy.Sandboxed {
			r.Private = web.Private(ctx, address)
		}
		v := policy.Decide(r)
		if t.reachesBeyond(r, policy) && v.Decision == permission.Allow && !v.ByRule && policy.Mode != permission.Full {
			const reason = "Belay cannot confine what an outside agent does."
			v = permission.Verdict{Decision: permission.AskUser, Reason: reason}
		}
		if r.Effect == permission.Call {
			v.Remember = nil // a rule for its kind would cover far more than this call
		}
		for _, implied := range impliedBy(r, policy) {
			if other := policy.Decide(implied); other.ByRule && other.Decision < v.Decision {
				v = other
			}
		}
		if v.Decision <= verdict.Decision {
			verdict = v
		}
	}
	return verdict
}

func (t *outsideTurn) reachesBeyond(r permission.Request, policy permission.Policy) bool {
	switch r.Effect {
	case permission.Read, permission.Write:
		return !filepath.IsLocal(r.Subject) && (!policy.Sandboxed || !t.outside.reaches(r))
	case permission.Fetch:
		return !policy.Sandboxed
	default:
		return r.Effect == permission.Call
	}
}

// impliedBy lists what else a request amounts to, for deny and ask rules.
func impliedBy(r permission.Request, policy permission.Policy) []permission.Request {
	switch r.Tool {
	case "shell":
		r.Unsandboxed = r.Unsandboxed || !policy.Sandboxed
	case "edit_file":
		r.Tool = "write_file"
	case "search":
		return closedReads(r.Subject, policy)
	default:
		return nil
	}
	return []permission.Request{r}
}

// closedReads lists the files in a folder that Belay's own search would pass by.
// An outside agent's search cannot be made to.
func closedReads(folder string, policy permission.Policy) []permission.Request {
	onReads := func(limit permission.Limit) bool { return limit.Topic == permission.Reads }
	if !slices.ContainsFunc(policy.Rules.Limits(), onReads) {
		return nil
	}
	dir := filepath.FromSlash(folder)
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(policy.Workspace, dir)
	}
	var reads []permission.Request
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, unreadable error) error {
		file := path.Join(folder, name)
		if unreadable == nil && !entry.IsDir() && !policy.Readable(file) {
			reads = append(reads, permission.Request{Tool: "search", Effect: permission.Read, Subject: file})
		}
		return nil // the agent cannot read what Belay cannot
	})
	return reads
}

// stopIfUnrestrained ends the turn of an agent that cannot be held to a rule that
// the user has added since it began.
func (t *outsideTurn) stopIfUnrestrained() {
	options, err := t.outside.Restrain(t.Permissions.Policy())
	if err == nil && !reflect.DeepEqual(options, t.options) {
		err = errOverrun // the next step starts it again, under the new options
	}
	if err != nil {
		t.interrupt(err)
	}
}
