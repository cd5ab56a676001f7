package catalogue

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"belay/internal/base/atomicfile"
	"belay/internal/base/llm"
)

// listedHost is the host of every row in a provider's own list, which has a file to itself.
const listedHost = "here"

func (c Catalogue) listingFile(baseURL string) string {
	hash := sha256.Sum256([]byte(strings.TrimRight(baseURL, "/")))
	return filepath.Join(c.dir, fmt.Sprintf("listed-%x.tsv", hash[:8]))
}

func (c Catalogue) listing(baseURL string) table {
	if c.dir == "" {
		return ""
	}
	text, _ := os.ReadFile(c.listingFile(baseURL)) // it may never have been asked
	return table(text)
}

// Remember keeps what a provider says of its models, in place of what it said before.
func (c Catalogue) Remember(baseURL string, models []llm.Listing) error {
	rows := Rows{}
	for _, m := range models {
		if m.Window > 0 || m.MaxOutput > 0 || m.Price != nil {
			rows.Add(listedHost, m.ID, Entry{Window: m.Window, MaxOutput: m.MaxOutput, Price: m.Price})
		}
	}
	return c.store(baseURL, table(rows.Text(today(), "the provider")))
}

// Postpone notes that a provider was asked in vain, so that it is left alone as
// long as if it had answered.
func (c Catalogue) Postpone(baseURL string) error {
	_, rows, _ := strings.Cut(string(c.listing(baseURL)), "\n")
	return c.store(baseURL, table(Rows{}.Text(today(), "the provider")+rows))
}

// AskedToday reports whether the provider has been asked for its list on this day.
func (c Catalogue) AskedToday(baseURL string) bool { return c.listing(baseURL).date() == today() }

func (c Catalogue) store(baseURL string, t table) error {
	if c.listing(baseURL) == t {
		return nil
	}
	return atomicfile.Update(c.listingFile(baseURL), func([]byte) ([]byte, error) { return []byte(t), nil })
}

func today() string { return time.Now().UTC().Format(time.DateOnly) }
