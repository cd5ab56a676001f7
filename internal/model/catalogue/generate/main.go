// Generate writes the built-in table from a release of pi. It needs npm.
package main

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"belay/internal/base/llm"
	"belay/internal/model/catalogue"
	"belay/internal/model/effort"
)

const release = "@earendil-works/pi-ai@1.11.0"

// skipped are the providers that Belay cannot reach, and the flat-rate plans that
// share a host with a metered one.
var skipped = []string{
	"amazon-bedrock", "github-copilot", "google-ai-ultra", "google-vertex", "openai-codex", "opencode-go", "radius",
}

type model struct {
	ID, Type, BaseURL        string
	ContextWindow, MaxTokens int
	Input                    []string
	Reasoning                bool
	ThinkingLevelMap         map[string]*string
	Cost                     cost
}

type cost struct {
	Input, Output, CacheRead, CacheWrite float64
	InputTokensAbove                     int
	Tiers                                []cost
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	files, err := download()
	if err != nil {
		return err
	}
	var manifest struct{ GeneratedAt time.Time }
	if err := json.Unmarshal(files[".manifest"], &manifest); err != nil {
		return fmt.Errorf("the manifest: %w", err)
	}
	rows := catalogue.Rows{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if name == ".manifest" || slices.Contains(skipped, name) {
			continue
		}
		var byAPI map[string]map[string]model
		if err := json.Unmarshal(files[name], &byAPI); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		for _, api := range slices.Sorted(maps.Keys(byAPI)) {
			for _, m := range byAPI[api] {
				if address, err := url.Parse(m.BaseURL); err == nil && m.Type == "chat" {
					rows.Add(address.Hostname(), m.ID, m.entry())
				}
			}
		}
	}
	return os.WriteFile("models.tsv", []byte(rows.Text(manifest.GeneratedAt.Format(time.DateOnly), release)), 0o644)
}

// download returns the release's data files, by their names less .json.
func download() (map[string][]byte, error) {
	dir, err := os.MkdirTemp("", "catalogue")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	name, err := exec.Command("npm", "pack", "--pack-destination", dir, release).Output()
	if err != nil {
		return nil, fmt.Errorf("downloading %s: %w", release, err)
	}
	file, err := os.Open(filepath.Join(dir, strings.TrimSpace(string(name))))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err == nil && path.Dir(header.Name) == "package/dist/providers/data" {
			files[strings.TrimSuffix(path.Base(header.Name), ".json")], err = io.ReadAll(archive)
		}
		if err != nil {
			return nil, err
		}
	}
}

func (m model) entry() catalogue.Entry {
	entry := catalogue.Entry{
		Window: m.ContextWindow, MaxOutput: m.MaxTokens, Blind: !slices.Contains(m.Input, "image"),
		Price: new(m.Cost.price()), Efforts: m.efforts(),
	}
	for _, tier := range m.Cost.Tiers {
		entry.Price.Tiers = append(entry.Price.Tiers, llm.Tier{Above: tier.InputTokensAbove, Price: tier.price()})
	}
	return entry
}

// efforts reads a map in which null refuses a level, and a usual level goes without saying.
func (m model) efforts() []string {
	if !m.Reasoning {
		return []string{}
	}
	if m.ThinkingLevelMap == nil {
		return nil
	}
	var levels []string
	for _, level := range effort.Levels {
		sent, named := m.ThinkingLevelMap[strings.Replace(level, "none", "off", 1)]
		usual := level != "minimal" && level != "xhigh" && level != "max"
		if !named && usual || sent != nil && (level == "none" || strings.EqualFold(*sent, level)) {
			levels = append(levels, level)
		}
	}
	return levels
}

func (c cost) price() llm.Price {
	return llm.Price{Input: c.Input, Cached: &c.CacheRead, Written: &c.CacheWrite, Output: c.Output}
}
