package permission

import (
	"fmt"
	"slices"
)

// Policy is all that decides a call.
type Policy struct {
	Mode      Mode
	Rules     Rules
	Grants    []string // allow rules given for this session
	Workspace string
	Project   string   // the folder that the workspace is a copy of, if it is one
	Folders   []string // that the user has added to the session
	Home      string   // the user's home, which ~ stands for in rules and commands
	Sandboxed bool     // commands really are confined
	Offline   bool
	// ForeignShell is set if commands go to PowerShell or cmd. A rule then
	// allows only those that a POSIX shell would read the same way.
	ForeignShell bool
	// HoldsNoSecret, if set, reports that a file of the workspace only has a secret's name.
	HoldsNoSecret func(local string) bool
}

// Decide rules on one call. Deny rules come first, then read-only's refusal,
// ask rules, sensitive files and hosts, allow rules and grants, and the mode.
func (p Policy) Decide(r Request) Verdict {
	j := newJudge(p, r)
	verdict := j.decide()
	if verdict.Decision == AskUser {
		verdict.Firm = verdict.Firm || r.Unsandboxed || r.Private
		verdict.Remember = j.remember()
	}
	return verdict
}

// Readable reports whether a search that was allowed may look into a file.
func (p Policy) Readable(path string) bool {
	if len(p.Rules.Deny)+len(p.Rules.Ask) == 0 && !isSecret(path) {
		return true
	}
	a := p.exactRead(p.file(path))
	closed := parseRules(p.Rules.Deny).find(func(r rule) bool { return p.restrictsAccess(r, a) }) != "" ||
		parseRules(p.Rules.Ask).find(func(r rule) bool { return !r.coversAllFiles() && p.restrictsAccess(r, a) }) != ""
	return !closed && (p.Mode == Full || !isSecret(path) || !a.guarded(parseRules(p.Rules.Allow, p.Grants)))
}

// A judge holds one request, worked out once, and the rules to apply to it.
type judge struct {
	Policy
	Request
	allow, ask, deny ruleSet
	accesses         []access // for a file tool, its own is the first

	script       *script // nil unless the request is a command
	folders      []string
	foldersKnown bool
}

func newJudge(p Policy, r Request) *judge {
	j := &judge{
		Policy: p, Request: r, allow: parseRules(p.Rules.Allow, p.Grants), ask: parseRules(p.Rules.Ask),
		deny: parseRules(p.Rules.Deny),
	}
	switch r.Effect {
	case Read:
		j.accesses = []access{p.exactRead(p.file(r.Subject))}
	case Write:
		j.accesses = []access{{kind: writeRule, at: p.file(r.Subject)}}
		if r.Tool == "edit_file" { // an edit that misses shows the nearest lines
			j.accesses = append(j.accesses, p.exactRead(p.file(r.Subject)))
		}
	case Execute:
		j.script = parseScript(r.Subject)
		j.script.opaque = j.script.opaque || p.ForeignShell && !readsAlike(r.Subject)
		j.folders, j.foldersKnown = j.script.folders()
		j.accesses = j.named()
	}
	return j
}

func (j *judge) decide() Verdict {
	if text := j.deny.find(j.restricts); text != "" {
		return Verdict{Decision: Refuse, ByRule: true, Reason: fmt.Sprintf("The rule %s denies this.", text)}
	}
	if j.changes() && j.Mode != Ask && j.Mode != Auto && j.Mode != Full {
		return Verdict{Decision: Refuse, Reason: "The session is read-only. Describe the change instead of making it."}
	}
	if text := j.ask.find(j.restricts); text != "" {
		return Verdict{
			Decision: AskUser, ByRule: true, Firm: true, Reason: fmt.Sprintf("The rule %s asks for approval.", text),
		}
	}
	if j.script != nil && j.script.opaque {
		if text := slices.Concat(j.deny, j.ask).find(j.aboutCommand); text != "" {
			return Verdict{
				Decision: AskUser, ByRule: true, Firm: true,
				Reason: fmt.Sprintf(
					"Belay cannot tell what this command runs, so it cannot check it against the rule %s.", text),
			}
		}
	}
	if warning := j.warning(); warning != "" {
		return Verdict{Decision: AskUser, Firm: true, Reason: warning}
	}
	if text := j.allowRule(); text != "" {
		return Verdict{Decision: Allow, ByRule: true, Reason: fmt.Sprintf("The rule %s allows this.", text)}
	}
	if reason := j.modeAsks(); reason != "" {
		return Verdict{Decision: AskUser, Reason: reason}
	}
	return Verdict{Decision: Allow, Reason: "The " + string(j.Mode) + " mode allows this."}
}

// restricts reports whether a deny or ask rule covers the request.
func (j *judge) restricts(r rule) bool {
	if r.coversTool(j.Tool) || j.Effect == Fetch && r.coversURL(j.Subject) || j.script != nil && j.restrictsCommand(r) {
		return true
	}
	if r.kind == readRule && r.coversAllFiles() && j.Effect != Read {
		return false // any word of a command might be a file
	}
	return slices.ContainsFunc(j.accesses, func(a access) bool { return j.restrictsAccess(r, a) })
}

// warning says what about the request is sensitive, unless a rule names it.
func (j *judge) warning() string {
	if j.Mode == Full || j.exactRule() != "" {
		return ""
	}
	for _, a := range j.accesses {
		if a.guarded(j.allow) {
			return a.warning()
		}
	}
	if j.Private && j.allow.find(func(r rule) bool { return r.coversURL(j.Subject) && r.namesHost() }) == "" {
		return "The address is on this computer or its private network, so fetching it needs approval."
	}
	return ""
}

func (j *judge) allowRule() string {
	if len(j.allow) == 0 {
		return ""
	}
	if j.script != nil {
		return j.commandRule()
	}
	return j.allow.find(func(r rule) bool {
		return r.coversTool(j.Tool) || j.Effect == Fetch && r.coversURL(j.Subject) ||
			len(j.accesses) > 0 && r.allows(j.accesses[0].kind, j.accesses[0].at)
	})
}

// modeAsks says why the mode asks about the request, or returns "".
func (j *judge) modeAsks() string {
	switch {
	case j.Mode == Full, !j.changes() && j.Effect != Fetch:
		return ""
	case j.Mode != Auto:
		return "The " + string(j.Mode) + " mode needs approval for this."
	case j.Effect == Execute && !j.Sandboxed:
		return "There is no sandbox here, so the auto mode asks before a command that no rule allows."
	case j.publishesUnasked():
		return "The command changes something beyond this computer, which Belay cannot undo."
	case j.Unsandboxed:
		return "The command would run outside the sandbox, which needs approval."
	case j.Effect == Fetch && j.Offline:
		return "The network is switched off, so the auto mode asks before a fetch."
	}
	return ""
}
