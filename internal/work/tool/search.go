package tool

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"belay/internal/base/diag"
	"belay/internal/base/secret"
	"belay/internal/base/text"
	"belay/internal/core/permission"
	"belay/internal/extend/hook"
	"belay/internal/host/workspace"
)

var searchTool = define[search](Descriptor{
	Name: "search", Label: "Search for", Doing: "searching for", Kind: SearchKind, Effect: permission.Read,
	Description: "Find lines that match a regular expression (RE2; start it with (?i) to ignore case). Gives " +
		"path:line:text. Skips binary files and those that Git ignores.",
	Hook: hook.Dialect{Name: "Grep"},
})

const (
	maxMatches     = 200
	maxSearchBytes = 30_000
	maxContext     = 50
	// batchSize is how many files one goroutine searches: enough that handing
	// them over costs little, few enough that a full result stops the rest soon.
	batchSize = 64
)

type search struct {
	Pattern string `json:"pattern"`
	scope
	Context   int  `json:"context,omitempty" jsonschema:"Lines to show before and after each match"`
	FilesOnly bool `json:"files_only,omitempty" jsonschema:"List only the files that match"`
}

func (s search) subject() string { return s.Pattern }

func (s search) prepare(b *Box, session Session) (Action, error) {
	if s.Pattern == "" {
		return Action{}, errors.New("pattern must not be empty. To see which files there are, use list_files")
	}
	m, err := newMatcher(s.Pattern)
	if err != nil {
		return Action{}, fmt.Errorf("%w. Put a backslash before a special character to match it as it is", err)
	}
	if s.Context < 0 || s.Context > maxContext {
		return Action{}, fmt.Errorf("context must be from 0 to %d. For more, use read_file", maxContext)
	}
	p := b.place(s.Path, session)
	q := query{search: s, matcher: m, place: p, secrets: b.secrets}
	return answer(func(ctx context.Context) (string, error) {
		policy := session.Policy()
		// The call was allowed for the path that it names, not for all that lies below.
		readable := func(path workspace.Path) bool { return path == p.path || policy.Readable(p.show(path)) }
		return within(b, p, func(folder *workspace.Folder) (string, error) {
			return q.run(ctx, folder, readable)
		})
	}).at(p), s.validate()
}

// A query is a search that is ready to run.
type query struct {
	search
	matcher matcher
	place   place
	secrets *secret.Redactor
}

func (q query) run(ctx context.Context, folder *workspace.Folder, readable func(workspace.Path) bool) (string, error) {
	var workers sync.WaitGroup
	defer workers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	files, err := q.files(ctx, folder, q.place.path)
	if err != nil {
		return "", err
	}

	// Batches run side by side and are read in order. The queue's length is
	// what bounds the number that run.
	queue := make(chan chan searchResult, runtime.GOMAXPROCS(0))
	workers.Go(func() {
		defer close(queue)
		defer diag.Recover(ctx)
		for batch := range batches(files, readable) {
			result := make(chan searchResult, 1)
			select {
			case queue <- result:
				workers.Go(func() {
					defer close(result)
					defer diag.Recover(ctx)
					result <- q.searchFiles(ctx, folder, batch)
				})
			case <-ctx.Done():
				return
			}
		}
	})
	var all searchResult
	for result := range queue {
		found := <-result
		all.matches, all.skipped = append(all.matches, found.matches...), append(all.skipped, found.skipped...)
		if len(all.matches) > maxMatches {
			break
		}
	}
	return all.String(), ctx.Err()
}

func batches(files iter.Seq[workspace.Entry], wanted func(workspace.Path) bool) iter.Seq[[]workspace.Path] {
	return func(yield func([]workspace.Path) bool) {
		var batch []workspace.Path
		for file := range files {
			if !file.Type.IsRegular() || !wanted(file.Path) {
				continue
			}
			batch = append(batch, file.Path)
			if len(batch) == batchSize {
				if !yield(batch) {
					return
				}
				batch = nil
			}
		}
		yield(batch)
	}
}

type searchResult struct {
	matches []string // each with the lines around it that no other has
	skipped []error
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func (q query) searchFiles(ctx context.Context, folder *workspace.Folder, paths []workspace.Path) searchResult {
	buffer, _ := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	reader := folder.Reader(buffer)
	defer reader.Close()
	var found searchResult
	for _, path := range paths {
		if ctx.Err() != nil {
			break
		}
		content, err := reader.Read(path, func(sample []byte) bool { return !isBinary(sample) })
		if err != nil {
			found.skipped = append(found.skipped, err)
			continue
		}
		text, _, _ := decode(content) // a binary file has none
		found.matches = append(found.matches, q.matchesIn(path, text)...)
		if len(found.matches) > maxMatches {
			break
		}
	}
	return found
}

// gap stands between groups of lines, as in grep.
const gap = "--\n"

// matchesIn returns what to show of each match in a file.
func (q query) matchesIn(path workspace.Path, text []byte) (matches []string) {
	var numbers []int
	for number := range q.matcher.lines(text) {
		if q.FilesOnly {
			return []string{q.place.show(path)}
		}
		numbers = append(numbers, number)
		if len(numbers) > maxMatches {
			break
		}
	}
	if numbers == nil {
		return nil
	}
	// The whole is redacted, since a line alone may not show that it is part of a key.
	q.secrets.LearnFile(filepath.Base(string(path)), text)
	lines := strings.Split(strings.TrimSuffix(q.secrets.Redact(string(text)), "\n"), "\n")
	name, shown := q.place.show(path), 0
	for i, number := range numbers {
		var out strings.Builder
		first, last := max(number-q.Context, shown+1), min(number+q.Context, len(lines))
		if i+1 < len(numbers) {
			last = min(last, numbers[i+1]-1)
		}
		if q.Context > 0 && (i == 0 || first > shown+1) {
			out.WriteString(gap)
		}
		for n := first; n <= last; n++ {
			mark := "-"
			if n == number {
				mark = ":"
			}
			fmt.Fprintf(
				&out,
				"%s%s%d%s%s\n",
				name,
				mark,
				n,
				mark,
				q.matcher.excerpt(strings.TrimRight(lines[n-1], "\r")),
			)
		}
		matches, shown = append(matches, strings.TrimSuffix(out.String(), "\n")), last
	}
	return matches
}

func (f searchResult) String() string {
	var out strings.Builder
	if len(f.matches) == 0 {
		out.WriteString("No matches.\n")
	}
	for i, line := range f.matches {
		if i == maxMatches || out.Len() >= maxSearchBytes {
			fmt.Fprintf(&out, "[These are the first %d matches. Narrow the pattern, the path or the glob.]\n", i)
			break
		}
		out.WriteString(line + "\n")
	}
	if len(f.skipped) > 0 {
		files := text.Count(len(f.skipped), "file")
		fmt.Fprintf(&out, "[%s could not be searched. The first: %v.]\n", files, f.skipped[0])
	}
	return strings.ToValidUTF8(strings.TrimSuffix(strings.TrimPrefix(out.String(), gap), "\n"), "\uFFFD")
}
