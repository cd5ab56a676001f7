// Package instructions finds a workspace's instruction files and its project
// settings, says which apply where, and notices when they change.
//
// Discovery gives the whole set or an error, never a part. Outside the
// workspace it reads only what Reach allows, and the same files give the same set on any machine,
// however they were saved.
package instructions

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"belay/internal/host/config"
)

// The files in the root's .belay folder that hold settings.
const (
	ProjectFile = ".belay/" + projectName
	IgnoreFile  = ".belay/" + ignoreName
)

// How far a source is trusted.
const (
	Trust    = "from the repository; can grant nothing"
	ownTrust = "your own; can grant nothing"
)

// Source is an instruction file as it bears on one scope. A file that several
// scopes import is a source in each.
type Source struct {
	Path       string `json:"path" doc:"Relative to the workspace, with forward slashes."`
	SHA256     string `json:"sha256" doc:"Of the normalised text, before redaction."`
	Scope      string `json:"scope" doc:"The folder that it governs; the root is a dot. For a rule with paths, the rule's own path."`
	Depth      int    `json:"depth"`
	Precedence int    `json:"precedence" doc:"The higher one wins."`
	Trust      string `json:"trust"`
	Redacted   bool   `json:"redacted"`
	ImportedBy string `json:"imported_by,omitempty"`
	LinksTo    string `json:"links_to,omitempty" doc:"The file that holds the text, if path is a link."`
	SameAs     string `json:"same_as,omitempty" doc:"The source with the same text, which is sent in place of this one."`
	Text       string `json:"text" doc:"Normalised and redacted. Empty if same_as is set."`

	Origin Origin   `json:"origin,omitempty" enum:"user,repository" doc:"Set if it lies outside the workspace."`
	Paths  []string `json:"paths,omitempty" doc:"Globs of the only files that it governs."`
	Below  string   `json:"below,omitempty" doc:"The workspace's path in the repository, from whose top the globs start."`
}

func (s Source) sent() bool { return s.SameAs == "" }

// Note says what was skipped, and why.
type Note struct {
	Path    string `json:"path"`
	Message string `json:"message"`
}

// Set is all that a workspace tells the model, at one moment. Sessions store it
// as JSON for every later release to read. Its slices are never nil.
type Set struct {
	Fingerprint   string         `json:"fingerprint"`
	Sources       []Source       `json:"sources" doc:"By rising precedence."`
	Notes         []Note         `json:"notes"`
	Project       config.Project `json:"project"`
	ProjectText   string         `json:"project_text" doc:"The project's config.toml, normalised and redacted."`
	ProjectSHA256 string         `json:"project_sha256,omitempty"`
	Wide          bool           `json:"wide,omitempty"` // it was not read with Reach.Narrow
}

// fingerprint must stay as it is: a change would show as drift in every stored
// session. It leaves out whether a source is a link, a link stub or a copy,
// since that depends on the machine that checked it out.
func (s Set) fingerprint() string {
	var list strings.Builder
	for _, source := range s.Sources {
		fmt.Fprintf(&list, "%s\x00%s\x00%s\n", source.Scope, source.Path, source.SHA256)
	}
	return digest(list.String() + s.ProjectSHA256)
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// In returns the sources whose text is sent for that one scope, in order.
func (s Set) In(scope string) []Source {
	var sources []Source
	scope = foldCase(clean(scope))
	for _, source := range s.Sources {
		if source.sent() && foldCase(source.Scope) == scope {
			sources = append(sources, source)
		}
	}
	return sources
}

// ScopesOver returns the scopes below the root that govern a file or folder
// and have text to send, outermost first. The path is relative.
func (s Set) ScopesOver(path string) []string {
	var scopes []string
	path = clean(path)
	for _, source := range s.Sources {
		if source.sent() && source.Scope != "." && source.governs(path) {
			scopes = append(scopes, source.Scope)
		}
	}
	return slices.Compact(scopes)
}

// texts gives the text for each source's hash, whichever source carries it.
func (s Set) texts() map[string]string {
	texts := map[string]string{}
	for _, source := range s.Sources {
		if source.sent() {
			texts[source.SHA256] = source.Text
		}
	}
	return texts
}

func governs(scope, target string) bool {
	if scope == "." {
		return !leaves(target)
	}
	return strings.HasPrefix(foldCase(target)+"/", foldCase(scope)+"/")
}

func clean(name string) string { return path.Clean(filepath.ToSlash(name)) }

// leaves reports whether a clean path is absolute on any system, or climbs out
// of the workspace.
func leaves(name string) bool {
	first, _, _ := strings.Cut(name, "/")
	isDrive := len(first) == 2 && first[1] == ':'
	return first == "" || first == ".." || first == "~" || isDrive
}

// foldCase gives the form in which paths are compared.
func foldCase(name string) string {
	if runtime.GOOS == "windows" {
		return strings.ToLower(name)
	}
	return name
}

func depthOf(folder string) int {
	if folder == "." {
		return 0
	}
	return strings.Count(folder, "/") + 1
}
