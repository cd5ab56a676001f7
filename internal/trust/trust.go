// Package trust owns the user's approvals of what came with a repository or from
// another agent's settings. An approval is of one exact definition, together
// with the workspace's scripts that it names.
package trust

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"belay/internal/config/atomicfile"
	"belay/internal/fault"
)

// ID names a definition in the place where it was found. Any change makes another.
type ID string

// Subject is something that can be approved.
type Subject struct {
	File       string // where it is defined, which also says for which project
	Definition any
	Command    string // what it runs, if anything
}

// ID identifies the subject as it would run in a workspace now, and lists the
// scripts that are part of that.
func (s Subject) ID(workspace string) (id ID, scripts []string) {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode([]any{s.File, s.Definition}) // definitions are plain data
	for _, name := range words(s.Command) {
		if sum, isScript := script(filepath.Join(workspace, name)); isScript && !slices.Contains(scripts, name) {
			scripts = append(scripts, name)
			fmt.Fprintf(hash, "%q %x\n", name, sum)
		}
	}
	return ID(fmt.Sprintf("%x", hash.Sum(nil)[:12])), scripts
}

var (
	// A quoted string is tried whole, and then word by word.
	quoted = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|'[^']*'`) })
	// However a command spells the project's folder, it is with a variable or a substitution.
	root = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[^}]*\}|\$\([^)]*\)|\$\w+|%\w+%`) })

	scriptTypes = []string{".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".rb", ".pl", ".php", ".lua", ".ps1", ".cmd", ".bat", ".exe", ".jar"}
)

func words(command string) []string {
	command = root().ReplaceAllString(command, "")
	found := slices.Concat(quoted().FindAllString(command, -1), strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n;&|<>()=`", r) }))
	for i, word := range found {
		found[i] = filepath.ToSlash(filepath.Clean(strings.TrimLeft(strings.NewReplacer(`"`, "", `'`, "").Replace(word), `/\`)))
	}
	return found
}

// script hashes a file if it is a program. A log that a hook writes, or a list
// that it reads, may change freely.
func script(path string) (sum []byte, is bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	start := make([]byte, 2)
	_, _ = file.ReadAt(start, 0) // a shorter file has no such line
	if info.Mode()&0o111 == 0 && string(start) != "#!" && !slices.Contains(scriptTypes, strings.ToLower(filepath.Ext(path))) {
		return nil, false
	}
	hash := sha256.New()
	_, _ = io.Copy(hash, file) // a part gives another hash
	return hash.Sum(nil), true
}

// Approvals maps each approved ID to the file that defines it.
type Approvals map[ID]string

// Covers reports whether anything in a file has been approved.
func (a Approvals) Covers(file string) bool {
	for _, approved := range a {
		if approved == file {
			return true
		}
	}
	return false
}

// Store keeps approvals among the user's own settings.
type Store struct{ path string }

// Open returns the store in the folder of Belay's settings. It reads nothing.
func Open(dir string) Store { return Store{filepath.Join(dir, "trust.json")} }

// Load returns the approvals as they are now.
func (s Store) Load() (Approvals, error) {
	data, err := atomicfile.Read(s.path)
	if err != nil {
		return nil, err
	}
	return s.parse(data)
}

// Change edits the approvals.
func (s Store) Change(edit func(Approvals)) error {
	return atomicfile.Update(s.path, func(old []byte) ([]byte, error) {
		approvals, err := s.parse(old)
		if err != nil {
			return nil, err
		}
		edit(approvals)
		return json.MarshalIndent(approvals, "", "  ")
	})
}

func (s Store) parse(data []byte) (Approvals, error) {
	approvals := Approvals{}
	if len(data) > 0 && (json.Unmarshal(data, &approvals) != nil || approvals == nil) {
		return nil, fault.New(fault.Storage, "%s is damaged. Delete it, and approve hooks and servers again.", s.path)
	}
	return approvals, nil
}
