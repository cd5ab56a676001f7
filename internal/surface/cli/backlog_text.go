package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"belay/internal/core/backlog"
	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/service/view"
)

func (p *program) showBacklog(v view.Backlog, err error) error {
	if err != nil {
		return err
	}
	return p.show(v, func() { p.out.backlog(v) })
}

func (t terminal) backlogBegan(v view.Backlog) {
	t.printf("Running the backlog of %s", v.Workspace.Name)
	if v.MaxCost > 0 {
		t.printf(", up to $%g where prices are known", v.MaxCost)
	}
	t.printf(".\n")
	t.in(yellow).block("", v.Remark)
}

func (t terminal) backlogNews(before, now view.Backlog) {
	was := map[backlog.ID]string{}
	for _, item := range before.Items {
		was[item.ID] = standingOf(item)
	}
	for _, item := range now.Items {
		if was[item.ID] != standingOf(item) {
			t.printf("%s  %-11s  %s\n", item.ID, standingOf(item), item.Title)
		}
	}
	if now.Checking && !before.Checking {
		t.printf("Finding out which branches work together…\n")
	}
}

func standingOf(item view.BacklogItem) string {
	switch {
	case item.Landed:
		return "landed"
	case item.Status == listing.Complete && item.Verdict != nil:
		return string(*item.Verdict)
	default:
		return spaced(item.Status)
	}
}

func (t terminal) backlog(v view.Backlog) {
	if len(v.Items) == 0 {
		t.printf("The backlog of %s is empty. `belay backlog add --help` shows how to fill it.\n", v.Workspace.Name)
		return
	}
	for _, item := range v.Items {
		t.backlogItem(item)
	}
	t.printf("\n")
	t.together(v)
	t.in(yellow).block("", v.Problem)
	hasWaiting := slices.ContainsFunc(v.Items, func(item view.BacklogItem) bool { return item.Status == view.Queued })
	switch {
	case v.Running:
		t.printf("It is running.\n")
	case hasWaiting:
		t.printf("Run:     belay backlog run --permissions auto\n")
	case slices.ContainsFunc(v.Items, view.BacklogItem.CanLand):
		t.printf("Next:    belay session diff SESSION; belay ship SESSION --pr; belay backlog send-back ID NOTE\n")
	}
}

func (t terminal) backlogItem(item view.BacklogItem) {
	standing, look := standingOf(item), statusStyles[item.Status]
	if standing == string(goal.Unproven) {
		look = yellow
	}
	t.printf("%s  ", item.ID)
	t.in(look).printf("%-11s", standing)
	t.printf("  %s\n", item.Title)
	var facts []string
	add := func(when bool, format string, args ...any) {
		if when {
			facts = append(facts, fmt.Sprintf(format, args...))
		}
	}
	add(item.Detail != standing && item.Status != view.Queued || item.Note != "", "%s", item.Detail)
	add(item.SessionID != "", "session %s", item.SessionID)
	add(item.Fixed > 0, "%d fixed", item.Fixed)
	add(item.Changed > 0 && item.Branch == "", "%d changed", item.Changed)
	add(item.Changed > 0 && item.Branch != "", "%d changed, +%d -%d", item.Changed, item.Added, item.Removed)
	add(item.Cost != nil, "$%.2f", *cmp.Or(item.Cost, new(0.0)))
	add(item.Branch != "", "%s", item.Branch)
	add(item.URL != "", "%s", item.URL)
	t.in(faint).block("    ", strings.Join(facts, " · "))
	t.in(yellow).block("    ", item.Needs)
}

func (t terminal) together(v view.Backlog) {
	switch found := v.Together; {
	case found == nil && !v.Running && slices.ContainsFunc(v.Items, view.BacklogItem.CanLand):
		t.printf("Whether these branches work together is not known. `belay backlog run` finds out.\n")
	case found == nil:
	case found.Problem != "":
		t.in(yellow).block("", "The branches could not be tried together. "+found.Problem)
	default:
		t.printf("%d of %d proven branches can land together on %s, with all their checks passing.\n",
			len(found.Landing), len(found.Commits), cmp.Or(v.Workspace.Branch, "this commit"))
	}
}
