package testfiles

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"belay/internal/base/glob"
	"belay/internal/base/text"
	"belay/internal/core/permission"
	"belay/internal/host/replica"
)

// A reach is all that some commands name, themselves or through the scripts,
// package scripts and make rules that they run, as those were or as they are.
type reach struct {
	rules     *Rules
	words     map[string]bool
	programs  map[string]bool // run by name, so found through PATH
	folders   map[string]bool // where something runs
	scripts   map[string]bool // files that are run, and whose exit code counts
	operands  map[string]bool // what may be paths
	selectors []string        // what may be names of tests
	newEntry  bool            // a package script or make target that is new
	readsGit  bool            // something compares the files with Git's
	seen      map[string]bool
}

var (
	wrappers     = glob.NamesOf(`env time timeout nice nohup exec command xvfb-run npx bunx cross-env`)
	environments = glob.NamesOf(`uv poetry pipenv pdm hatch bundle coverage`) // followed by run or exec
	shells       = glob.NamesOf(`sh bash dash zsh ksh source .`)
	interpreters = glob.NamesOf(
		`python python[23] python3.* pypy* py node tsx ts-node deno bun ruby perl php lua pwsh powershell bats awk Rscript`,
	)
	packagers = glob.NamesOf(`npm pnpm yarn bun composer run-s run-p npm-run-all`)
	// testRunners run every file that they are given.
	testRunners = glob.NamesOf(`pytest py.test jest vitest mocha ava tap rspec phpunit prove bats`)
	judges      = glob.NamesOf(`grep egrep fgrep rg diff cmp jq`)
	comparers   = glob.NamesOf(`test [ diff cmp`)
	valueFlags  = glob.NamesOf(`-r --require --import --loader -W -X -o -I`)
	selectFlags = glob.NamesOf(
		`-run -k -t -R --grep --filter --tests --name --example --test-name-pattern --testNamePattern -Dtest`)
	gitCompares = glob.NamesOf(`status diff diff-index diff-files ls-files --dirty`)
)

func (r *Rules) follow(commands ...string) *reach {
	re := &reach{
		rules: r, words: map[string]bool{}, programs: map[string]bool{}, folders: map[string]bool{},
		scripts: map[string]bool{}, operands: map[string]bool{}, seen: map[string]bool{},
	}
	for _, command := range commands {
		re.shell(".", command)
	}
	return re
}

// shell follows a piece of shell that starts in dir.
func (re *reach) shell(dir, text string) {
	if re.seen[dir+"\x00"+text] {
		return
	}
	re.seen[dir+"\x00"+text] = true
	file, err := permission.ParseShell(text)
	if err != nil { // another shell's, perhaps
		for line := range strings.Lines(strings.ReplaceAll(text, `\`, "/")) {
			re.call(dir, strings.Fields(line), false)
		}
		return
	}
	dirs := []string{dir} // a cd may be undone in ways that are not worth following
	judged := judgedCalls(file)
	syntax.Walk(file, func(node syntax.Node) bool {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			return true
		}
		args := arguments(call)
		if len(args) > 1 && (args[0] == "cd" || args[0] == "pushd") {
			dirs = append(dirs, path.Join(dirs[len(dirs)-1], args[1]), path.Join(dir, args[1]))
		}
		for _, dir := range dirs {
			re.call(dir, args, judged[call])
		}
		return true
	})
}

// judgedCalls finds the commands whose output another one examines. Such a
// program is the work, and the other is the test.
func judgedCalls(file *syntax.File) map[*syntax.CallExpr]bool {
	judged := map[*syntax.CallExpr]bool{}
	mark := func(node syntax.Node) {
		syntax.Walk(node, func(inner syntax.Node) bool {
			if call, ok := inner.(*syntax.CallExpr); ok {
				judged[call] = true
			}
			return true
		})
	}
	runs := func(command syntax.Command, programs glob.Names) bool {
		call, ok := command.(*syntax.CallExpr)
		return ok && len(call.Args) > 0 && slices.Contains(programs, call.Args[0].Lit())
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			if (node.Op == syntax.Pipe || node.Op == syntax.PipeAll) && runs(node.Y.Cmd, judges) {
				mark(node.X)
			}
		case *syntax.TestClause, *syntax.CmdSubst, *syntax.ProcSubst:
			mark(node)
		case *syntax.CallExpr:
			if runs(node, comparers) {
				mark(node)
			}
		}
		return true
	})
	return judged
}

// arguments gives a command's words without their quotes and expansions.
func arguments(call *syntax.CallExpr) (args []string) {
	for _, word := range call.Args {
		var text strings.Builder
		syntax.Walk(word, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.Lit:
				text.WriteString(node.Value)
			case *syntax.SglQuoted:
				text.WriteString(node.Value)
			case *syntax.ParamExp, *syntax.CmdSubst, *syntax.ProcSubst:
				return false
			}
			return true
		})
		args = append(args, text.String())
	}
	return args
}

var wrapperOption = text.LazyRegexp(`^(-.*|\w+=.*|[\d.]+[smh]?|)$`)

func (re *reach) call(dir string, args []string, judged bool) {
	if len(args) == 0 {
		return
	}
	re.folders[dir] = true
	program, rest := path.Base(args[0]), args[1:]
	if strings.Contains(args[0], "/") {
		re.script(dir, args[0], judged)
	} else {
		re.programs[program] = true
	}
	re.note(dir, rest)
	switch {
	case environments.Has(program) && len(rest) > 1 && (rest[0] == "run" || rest[0] == "exec"):
		re.script(dir, rest[1], judged)
		rest = rest[1:]
		fallthrough
	case wrappers.Has(program), wrapperOption().MatchString(args[0]):
		re.call(dir, rest, judged)
	case program == "make" || program == "gmake":
		re.make(dir, rest)
	case program == "git":
		re.readsGit = re.readsGit || slices.ContainsFunc(rest, gitCompares.Has)
	case program == "cargo" && slices.Contains(rest, "test"):
		re.selectors = append(re.selectors, rest[slices.Index(rest, "test")+1:]...)
	case program == "go" && len(rest) > 1 && rest[0] == "run" && testWord().MatchString(rest[1]):
		re.script(dir, rest[1], judged)
	case testRunners.Has(program):
		for _, arg := range rest {
			if file, _, _ := strings.Cut(arg, "::"); !slices.ContainsFunc(rest,
				glob.NamesOf(`--doctest-modules --findRelatedTests related`).Has) {
				re.script(dir, file, false)
			}
		}
	case shells.Has(program) || interpreters.Has(program):
		re.interpret(dir, program, rest, judged)
	}
	if packagers.Has(program) {
		re.packageScripts(dir, rest)
	}
}

// note records a command's arguments.
func (re *reach) note(dir string, args []string) {
	for i, arg := range args {
		re.words[arg] = true
		flag, value, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		if selectFlags.Has(flag) {
			re.selectors = append(re.selectors, value)
		} else if flag == "--config" || flag == "--rcfile" || flag == "--settings" {
			re.script(dir, value, false)
		}
		if file, name, selects := strings.Cut(arg, "::"); !strings.HasPrefix(arg, "-") && file != "" {
			re.operands[path.Join(dir, strings.TrimSuffix(file, "..."))] = true
			if selects {
				re.selectors = append(re.selectors, name)
			}
		}
	}
}

// interpret finds the script among an interpreter's arguments. What follows it
// is its input.
func (re *reach) interpret(dir, program string, args []string, judged bool) {
	for i := 0; i < len(args); i++ {
		switch arg, more := args[i], i+1 < len(args); {
		case more && shells.Has(program) && strings.HasPrefix(arg, "-") && strings.HasSuffix(arg, "c"):
			re.shell(dir, args[i+1])
			return
		case more && arg == "-m":
			module := strings.ReplaceAll(args[i+1], ".", "/")
			re.script(dir, module+".py", judged)
			re.script(dir, module+"/__main__.py", judged)
			if module == "unittest" {
				re.selectors = append(re.selectors, args[i+2:]...)
			}
			re.call(dir, args[i+1:], judged)
			return
		case arg == "-n" && shells.Has(program), arg == "--check", arg == "-c", arg == "-l":
			return // the file is only parsed, or there is none
		case arg == "--test":
			re.call(dir, append([]string{"tap"}, args[i+1:]...), false)
			return
		case more && valueFlags.Has(arg):
			i++
			re.script(dir, args[i], judged)
		case !strings.HasPrefix(arg, "-") && arg != "run":
			re.script(dir, arg, judged)
			re.script(dir, arg+".js", judged)
			return
		}
	}
}

var shebang = text.LazyRegexp(`^#!.*\b(ba|da|z|k)?sh\b`)

func (re *reach) script(dir, name string, judged bool) {
	if judged && !testWord().MatchString(name) {
		return
	}
	file := path.Join(dir, name) // a leading slash is what is left of "$ROOT/name"
	for _, tree := range []Tree{re.rules.start, re.rules.final} {
		if tree.Has(file) || strings.Contains(name, "/") || replica.IsSource(file) {
			re.scripts[file] = true
		}
		if text := tree.content(file); text != nil && (path.Ext(file) == ".sh" || shebang().Match(text)) &&
			!re.seen[file+string(text)] {
			re.seen[file+string(text)] = true
			re.shell(dir, string(text))
			re.shell(path.Dir(file), string(text))
		}
	}
}
