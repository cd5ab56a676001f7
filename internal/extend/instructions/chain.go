package instructions

import (
	"fmt"
	"path"

	"belay/internal/base/bytesize"
	"belay/internal/base/glob"
	"belay/internal/base/secret"
)

// A chain is what is sent on the way from the root to one scope.
type chain struct {
	scope  string
	depth  int
	paths  []string // if it is that of a rule for some paths only
	above  *chain
	files  int
	size   bytesize.Size
	sent   map[string]string // in this scope: the path that carries each hash
	placed map[string]bool   // in this scope: the files that need no importing
}

func (l *loader) startChain(scope string) *chain {
	c := &chain{scope: scope, depth: depthOf(scope), sent: map[string]string{}, placed: map[string]bool{}}
	for folder := scope; folder != "." && c.above == nil; {
		folder = path.Dir(folder)
		c.above = l.chains[folder]
	}
	if c.above != nil {
		c.files, c.size = c.above.files, c.above.size
	}
	l.chains[scope] = c
	return c
}

// chainForRule gives a rule that names paths a scope of its own, under the rule's
// name, so that it is sent when one of them is first touched.
func (l *loader) chainForRule(c *chain, folder string, rule *document) *chain {
	var paths []string
	for _, written := range pathsOf(rule.text) {
		if !glob.Valid(written) {
			l.note(rule.path, "%q under paths is not a valid glob, so the rule applies everywhere.", written)
			return c
		}
		paths = append(paths, globIn(folder, written))
	}
	if paths == nil {
		return c
	}
	return &chain{
		scope: l.show(rule.path), depth: c.depth, paths: paths, above: c, files: c.files, size: c.size,
		sent: map[string]string{}, placed: map[string]bool{},
	}
}

// carrier returns the source that already sends a text, if one does. It looks
// no higher than the nearest scope that sends anything: a copy from further up
// overrides what lies between, so it must be sent again.
func (c *chain) carrier(sha256 string) string {
	if carrier := c.sent[sha256]; carrier != "" {
		return carrier
	}
	for above := c.above; above != nil; above = above.above {
		if len(above.sent) > 0 {
			return above.sent[sha256]
		}
	}
	return ""
}

func (c *chain) holds(name string) bool {
	return c != nil && (c.placed[foldCase(name)] || c.above.holds(name))
}

// add appends a document to the set, and after it what it imports.
func (l *loader) add(c *chain, doc *document, importer string) error {
	source := Source{
		Path: l.show(doc.path), SHA256: digest(doc.text), Scope: c.scope, Depth: c.depth, Paths: c.paths,
		Precedence: len(l.set.Sources) + 1, Trust: Trust, ImportedBy: importer, Origin: l.origin, Below: l.below,
	}
	if l.origin == FromUser {
		source.Trust = ownTrust
	}
	if doc.file != doc.path {
		source.LinksTo = l.show(doc.file)
	}
	text, redacted := secret.Redact(doc.text)
	source.Redacted = redacted
	source.SameAs = c.carrier(source.SHA256)
	if source.sent() {
		source.Text, c.sent[source.SHA256] = text, source.Path
		c.files, c.size = c.files+1, c.size+bytesize.Size(len(doc.text))
	}
	l.set.Sources = append(l.set.Sources, source)
	if err := l.checkLimits(c, source); err != nil {
		return err
	}
	// Even a copy's imports are followed: from its folder they may be other files.
	for _, reference := range imports(text) {
		if err := l.addImport(c, doc, reference); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) addImport(c *chain, from *document, reference string) error {
	switch name, inside := locate(from.file, reference); {
	case !inside:
		l.note(from.path, "@%s was not imported: only a relative path inside the workspace can be.", reference)
	case c.holds(name):
	case !l.holdsFile(name):
		l.note(from.path, "@%s was not imported: the workspace has no such file.", reference)
	default:
		c.placed[foldCase(name)] = true
		doc, err := l.open(name, true)
		if doc == nil {
			return err
		}
		return l.add(c, doc, l.show(from.path))
	}
	return nil
}

func (l *loader) checkLimits(c *chain, last Source) error {
	over := func(setting, format string, args ...any) error {
		return overLimit(last.Path, setting, fmt.Errorf(format, args...))
	}
	switch limits := l.limits; {
	case last.Depth > limits.MaxDepth:
		return over("max_depth", "is %d folders deep; the limit is %d. Move it up", last.Depth, limits.MaxDepth)
	case c.files > limits.MaxChainFiles:
		return over("max_chain_files", "makes %d instruction files for %s; the limit is %d. Merge it with another",
			c.files, describe(c.scope), limits.MaxChainFiles)
	case c.size > limits.MaxChainSize:
		return over("max_chain_size", "makes %s of instructions for %s; the limit is %s. Shorten it", c.size,
			describe(c.scope), limits.MaxChainSize)
	case len(l.set.Sources) > limits.MaxFiles:
		return over("max_files", "makes %d instruction files in the workspace; the limit is %d. Remove it",
			len(l.set.Sources), limits.MaxFiles)
	default:
		return nil
	}
}
