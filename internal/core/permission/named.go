package permission

import (
	"path"
	"slices"
	"strings"
)

var (
	// nameOnly programs do not show what is in the files that they are given.
	nameOnly = setOf(`echo printf ls test [ stat touch rm mkdir chmod cd tee export basename dirname du realpath
		readlink`)
	gitNameOnly = setOf(`check-ignore check-attr ls-files ls-tree status rm`)
	// patternFirst programs take a pattern or a program before their files.
	patternFirst = setOf(`grep egrep fgrep rg ag jq yq sed awk`)
	// textOptions are followed by text or a pattern, not by a file.
	textOptions = setOf(`--message --exclude --exclude-dir -name -iname -path`)
	changesAll  = setOf(`rm rmdir unlink mv tee touch truncate shred chmod chown mkdir`)
	changesLast = setOf(`cp ln install rsync`)
)

// onlyNames reports whether the command does not show what is in the files that it is given.
func (c command) onlyNames() bool {
	if c.program() == "git" {
		return len(c.words) > 1 && gitNameOnly[c.words[1].text] &&
			!c.hasOption("X", "exclude-from", "pathspec-from-file")
	}
	return nameOnly[c.program()] && !c.hasOption("", "files0-from")
}

// read lists the words that may name a file which the command reads.
func (c command) read() (names []word) {
	if c.onlyNames() || len(c.inner) > 0 && c.program() != "find" && c.program() != "xargs" {
		return nil
	}
	skipPattern := patternFirst[c.program()] && !c.hasOption("ef", "regexp", "file", "expression")
	// The last word of a copy is only written, unless an option names the target.
	endsWithTarget := c.program() == "cp" && len(c.operands()) > 1 && !c.hasOption("t", "target-directory")
	for i, w := range c.words[1:] {
		add := func(name string) { names = append(names, word{text: strings.TrimPrefix(name, "@"), fixed: w.fixed}) }
		option, value, hasValue := strings.Cut(w.text, "=")
		switch {
		case textOptions[c.words[i].text], textOptions[option]:
		case c.program() == "git" && (c.words[i].text == "-m" || c.words[i].text == "-am"):
		case hasValue && strings.HasPrefix(option, "-"):
			add(value)
		case strings.HasPrefix(w.text, "-"), strings.Contains(w.text, "://"):
		case endsWithTarget && i == len(c.words)-2 && w.fixed:
		case skipPattern:
			skipPattern = false
		case hasValue:
			add(w.text)
			add(value)
		case !w.fixed && isEnvGlob(path.Base(w.text)):
			add(path.Join(path.Dir(w.text), ".env"))
		default:
			add(w.text)
			if _, file, ok := strings.Cut(w.text, ":"); ok && c.program() == "git" {
				add(file)
			}
		}
	}
	return slices.DeleteFunc(names, func(name word) bool {
		return name.text == "" || name.text == "process.env" || name.text == "import.meta.env"
	})
}

func isEnvGlob(pattern string) bool {
	matches, _ := path.Match(pattern, ".env") // a bad pattern matches nothing
	return matches && strings.HasPrefix(pattern, ".")
}

// written lists the words that name a file which the command changes.
func (c command) written() (names []word) {
	operands := c.operands()
	switch program := c.program(); {
	case changesAll[program]:
		return operands
	case len(operands) == 0:
	case changesLast[program]:
		return operands[len(operands)-1:]
	case (program == "sed" || program == "perl") && c.hasOption("i", "in-place"):
		return operands[min(1, len(operands)-1):]
	case program == "dd":
		for _, w := range operands {
			if file, ok := strings.CutPrefix(w.text, "of="); ok {
				names = append(names, word{text: file})
			}
		}
	}
	return names
}

// folders lists each folder that the script may be in at some point, since any
// cd may fail or be skipped. It reports whether those are all.
func (s *script) folders() (folders []string, known bool) {
	folders, known = []string{"."}, true
	for _, c := range s.all {
		if program := c.program(); program != "cd" && program != "pushd" {
			continue
		}
		operands := c.operands()
		if len(operands) != 1 || len(folders) > maxFolders {
			known = false
			continue
		}
		known = known && operands[0].fixed
		for _, from := range folders {
			if to := resolve(from, operands[0].text); !slices.Contains(folders, to) {
				folders = append(folders, to)
			}
		}
	}
	return folders, known
}

func resolve(folder, name string) string {
	if isAbsolute(name) || strings.HasPrefix(name+"/", "~/") {
		return name
	}
	if folder == "." {
		return name
	}
	return folder + "/" + name
}

// places lists where a name in the command may lead.
func (j *judge) places(name string) (places []place) {
	for _, folder := range j.folders {
		if at := j.locate(resolve(folder, name)); !slices.Contains(places, at) {
			places = append(places, at)
		}
	}
	return places
}

// named lists the files that the command plainly reads and writes.
func (j *judge) named() (accesses []access) {
	add := func(k kind, name word) {
		for _, at := range j.places(name.text) {
			if k == readRule && name.fixed && j.foldersKnown && !j.script.opaque {
				accesses = append(accesses, j.exactRead(at))
			} else {
				accesses = append(accesses, access{kind: k, at: at})
			}
		}
	}
	for _, w := range j.script.inputs {
		add(readRule, w)
	}
	for _, w := range j.script.outputs {
		add(writeRule, w)
	}
	for _, c := range j.script.all {
		for _, w := range c.read() {
			add(readRule, w)
		}
		for _, w := range c.written() {
			add(writeRule, w)
		}
		if strings.Contains(c.words[0].text, "/") {
			add(readRule, c.words[0])
		}
	}
	return accesses
}
