package extension

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"belay/internal/base/userfile"
	"belay/internal/core/permission"
)

const maxSettings = 1 << 20

// DenyRule is a rule in permissions.deny of Claude Code's settings. It can grant
// nothing, so it needs no approval.
type DenyRule struct {
	Rule    string `json:"rule"`
	File    string `json:"file"`
	Problem string `json:"problem,omitempty" doc:"Why it does not apply."`
}

func (o Origin) isClaudeSettings() bool {
	return o.Source == Imported && strings.HasPrefix(filepath.Base(o.File), "settings.")
}

func readDenyRules(path string) (rules []DenyRule, err error) {
	var file struct{ Permissions struct{ Deny []string } }
	if err := userfile.JSON(path, maxSettings, &file); err != nil {
		return nil, err
	}
	for _, text := range file.Permissions.Deny {
		rule := DenyRule{Rule: text, File: path}
		if err := permission.ValidateRule(text); err != nil {
			rule.Problem = err.Error()
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

func (f *Found) findDenyRules() {
	files := slices.DeleteFunc(f.hookFiles(), func(o Origin) bool { return !o.isClaudeSettings() })
	all := func(Origin) bool { return true }
	each(f, files, all, readDenyRules, func(rule DenyRule, _ Origin) { f.DenyRules = append(f.DenyRules, rule) })
}

// Denied returns the deny rules that apply, and a sentence on each that does not.
func (f Found) Denied() (rules, cautions []string) {
	for _, r := range f.DenyRules {
		if r.Problem == "" {
			rules = append(rules, r.Rule)
		} else {
			cautions = append(cautions, fmt.Sprintf("A deny rule in %s does not apply. %s", r.File, r.Problem))
		}
	}
	return rules, cautions
}
