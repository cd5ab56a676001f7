package review

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"belay/internal/base/text"
)

const (
	maxFindings = 50 // from one reviewer
	maxDetail   = 4000
)

// Severity is how much a finding matters.
type Severity string

var severities = []Severity{"high", "medium", "low"}

// Finding is a fault that a reviewer reports. It is the model's word, unchecked.
type Finding struct {
	Path     string   `json:"path"`
	Line     int      `json:"line" doc:"In the file as it was reviewed; 0 for the file as a whole."`
	Quote    string   `json:"quote" doc:"That line."`
	Severity Severity `json:"severity" enum:"high,medium,low"`
	Title    string   `json:"title"`
	Detail   string   `json:"detail"`
}

// Format tells a reviewer how to write what Findings reads.
const Format = `End with one JSON object, its list empty if you found nothing:
{"findings": [{"path": "dir/file", "line": 12, "severity": "high, medium or low", "title": "one line", "detail": "what goes wrong, when, and how to fix it"}]}`

var listBegins = text.LazyRegexp(`\{\s*"findings"\s*:`)

// Findings reads the last list in a report. A report with none is an error, and
// never a clean result.
func Findings(report string) ([]Finding, error) {
	var list struct {
		Findings []struct {
			Finding
			Line any `json:"line"` // also as "12" or "12-14"
		}
	}
	starts := listBegins().FindAllStringIndex(report, -1)
	if starts == nil || json.NewDecoder(strings.NewReader(report[starts[len(starts)-1][0]:])).Decode(&list) != nil {
		return nil, errors.New("Its report has no list of findings that can be read. See its transcript.")
	}
	var found []Finding
	for _, entry := range list.Findings {
		_, _ = fmt.Sscanf(fmt.Sprint(entry.Line), "%d", &entry.Finding.Line) // else it is about the whole file
		found = append(found, entry.tidy())
	}
	Rank(found)
	return found[:min(len(found), maxFindings)], nil
}

func (f Finding) tidy() Finding {
	f.Severity = Severity(strings.ToLower(string(f.Severity)))
	if f.Severity == "critical" {
		f.Severity = severities[0]
	} else if !slices.Contains(severities, f.Severity) {
		f.Severity = severities[1]
	}
	f.Path, f.Line, f.Quote = path.Clean(f.Path), max(f.Line, 0), ""
	f.Title = fmt.Sprintf("%.200s", strings.Join(strings.Fields(cmp.Or(f.Title, f.Detail)), " "))
	f.Detail = fmt.Sprintf("%.*s", maxDetail, strings.TrimSpace(f.Detail))
	return f
}

// Rank puts the gravest findings first.
func Rank(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(slices.Index(severities, a.Severity)-slices.Index(severities, b.Severity),
			cmp.Compare(a.Path, b.Path), a.Line-b.Line)
	})
}

// Place returns such as "dir/file:12".
func (f Finding) Place() string {
	return strings.TrimSuffix(fmt.Sprintf("%s:%d", f.Path, f.Line), ":0")
}

func (f Finding) String() string {
	return strings.TrimSpace(fmt.Sprintf("%s (%s): %s\n%s", f.Place(), f.Severity, f.Title, f.Detail))
}
