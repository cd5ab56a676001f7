package cli

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"belay/internal/core/listing"
	"belay/internal/core/search"
	"belay/internal/core/session"
	"belay/internal/service/engine"
	"belay/internal/service/sessions"
)

func (p *program) listCommand() *cobra.Command {
	var archived bool
	cmd := command("list", "List sessions, newest first", cobra.NoArgs,
		func(ctx context.Context, e *engine.Engine, _ []string) error {
			list, err := e.Sessions.List(ctx)
			if err != nil {
				return err
			}
			all := len(list.Sessions)
			if archived {
				list.Sessions = slices.DeleteFunc(list.Sessions, func(s listing.Summary) bool { return !s.Archived })
			} else if !p.json { // JSON is the same as the HTTP reply
				list.Sessions = slices.DeleteFunc(list.Sessions, func(s listing.Summary) bool {
					return s.Group == listing.ArchivedGroup
				})
			}
			return p.show(list, func() {
				for _, s := range list.Sessions {
					p.out.summary(s)
				}
				switch shown := len(list.Sessions); {
				case all == 0:
					p.err.printf("There are no sessions yet. Try `belay demo`.\n")
				case archived && shown == 0:
					p.err.printf("No session is archived.\n")
				case !archived && shown < all:
					p.err.printf("%d more in `belay session list --archived`.\n", all-shown)
				}
			})
		})
	cmd.Flags().BoolVar(&archived, "archived", false, "list the archived ones")
	return cmd
}

func (t terminal) summary(s listing.Summary) {
	t.printf("%s  %s  %-18s  %s: %s\n", s.ID, s.CreatedAt.Local().Format(time.DateTime[:16]),
		strings.TrimSpace(string(s.Status)+" "+string(s.Verdict)), s.Workspace.Name, s.Title)
}

func (p *program) searchCommand() *cobra.Command {
	var q sessions.SearchQuery
	someWords := func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New("QUERY is missing.")
		}
		return nil
	}
	cmd := command("search QUERY", "Find words in all sessions, newest first", someWords,
		func(ctx context.Context, e *engine.Engine, args []string) error {
			q.Text = strings.Join(args, " ")
			results, err := e.Sessions.Search(ctx, q)
			if err != nil {
				return err
			}
			return p.show(results, func() { p.printHits(results) })
		})
	cmd.Flags().IntVar(&q.Limit, "limit", sessions.DefaultHits, "the most matches to show")
	return cmd
}

func (p *program) printHits(results sessions.SearchResults) {
	for i, hit := range results.Hits {
		if i == 0 || hit.Session.ID != results.Hits[i-1].Session.ID {
			p.out.summary(hit.Session)
		}
		p.out.printf("  %5d  %-9s  %s\n", hit.Seq, hit.Source, quoteMatches(hit.Snippet))
	}
	if len(results.Hits) == 0 {
		p.err.printf("No session has those words.\n")
	} else if results.More {
		p.err.printf("There are more. Add a word, or raise --limit.\n")
	}
}

func quoteMatches(snippet []search.Fragment) (line string) {
	for _, f := range snippet {
		if f.Match {
			f.Text = "«" + f.Text + "»"
		}
		line += f.Text
	}
	return line
}

func (p *program) archiveSession(ctx context.Context, e *engine.Engine, args []string) error {
	v, err := e.Sessions.Archive(ctx, session.ID(args[0]))
	if err != nil {
		return err
	}
	return p.show(v, func() {
		p.out.printf("Archived session %s. It is listed only while it runs or needs you.\n", v.SessionID)
	})
}

func (p *program) unarchiveSession(ctx context.Context, e *engine.Engine, args []string) error {
	v, err := e.Sessions.Unarchive(ctx, session.ID(args[0]))
	if err != nil {
		return err
	}
	return p.show(v, func() { p.out.printf("Session %s is back in the list.\n", v.SessionID) })
}
