package cli

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"belay/internal/service/engine"
	"belay/internal/store"
)

// idFlags say what kind of id a flag takes, by its name and that of its command's group.
var idFlags = map[string]store.IDKind{
	"session": store.SessionIDs, "verify": store.SessionIDs, "at session": store.SessionIDs,
	"from session": store.SessionIDs, "to session": store.SessionIDs, "since": store.SessionIDs,
	"from belay": store.SessionIDs, "to belay": store.SessionIDs, "after": store.ItemIDs,
}

// idArguments do the same for an argument, by its name in the usage. The id of a moment or a question
// begins with its session's.
var idArguments = map[string]store.IDKind{
	"SESSION": store.SessionIDs, "CHECKPOINT": store.SessionIDs,
	"ID question": store.SessionIDs, "SCHEDULE": store.ScheduleIDs, "ID backlog": store.ItemIDs,
	"ID memory": store.MemoryIDs,
}

// expandPrefixes replaces each id that a command was given only the start of.
func expandPrefixes(cmd *cobra.Command, args []string, e *engine.Engine) (err error) {
	kindOf := func(kinds map[string]store.IDKind, name string) store.IDKind {
		if !cmd.HasParent() {
			return ""
		}
		return cmp.Or(kinds[name], kinds[name+" "+cmd.Parent().Name()])
	}
	for at, name := range strings.Fields(cmd.Use)[1:] {
		if kind := kindOf(idArguments, name); kind != "" && at < len(args) && err == nil {
			args[at], err = e.WholeID(kind, args[at])
		}
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if kind := kindOf(idFlags, flag.Name); kind != "" && err == nil {
			var whole string
			whole, err = e.WholeID(kind, flag.Value.String())
			err = errors.Join(err, flag.Value.Set(whole))
		}
	})
	return err
}

// textsLast moves behind "--" each argument that begins as a Markdown list does, and so is no flag.
func textsLast(root *cobra.Command, args []string) []string {
	cmd, _, _ := root.Find(args)
	end := slices.Index(args, "--")
	if end < 0 {
		end = len(args)
	}
	var kept, texts []string
	for at, arg := range args[:end] {
		name, _, _ := strings.Cut(arg, "=")
		isText := strings.HasPrefix(arg, "-") && strings.ContainsAny(name, " \t\n")
		if isText && (at == 0 || !takesValue(cmd, args[at-1])) {
			texts = append(texts, arg)
		} else {
			kept = append(kept, arg)
		}
	}
	if texts == nil {
		return args
	}
	return slices.Concat(kept, []string{"--"}, texts, args[min(end+1, len(args)):])
}

func takesValue(cmd *cobra.Command, arg string) bool {
	var flag *pflag.Flag
	if name, isLong := strings.CutPrefix(arg, "--"); isLong {
		flag = cmd.Flags().Lookup(name)
	} else if len(arg) == 2 && arg[0] == '-' {
		flag = cmd.Flags().ShorthandLookup(arg[1:])
	}
	return flag != nil && flag.NoOptDefVal == ""
}
