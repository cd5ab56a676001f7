package process

import (
	"fmt"
	"path/filepath"
	"strings"
)

// isBatch reports whether Windows would hand a program to cmd, as it does npx.cmd.
func isBatch(program string) bool {
	extension := strings.ToLower(filepath.Ext(program))
	return extension == ".cmd" || extension == ".bat"
}

// batchLine returns the command line on which cmd runs a batch file with these very
// arguments. Windows' usual quoting would leave cmd to act on & and %, and to strip the
// wrong quotes.
func batchLine(cmd string, argv []string) (string, error) {
	words := make([]string, len(argv))
	for i, arg := range argv {
		if strings.ContainsAny(arg, "\r\n") {
			return "", fmt.Errorf("%s is a batch file, which cannot be given an argument with a line break", argv[0])
		}
		words[i] = batchWord(arg)
	}
	return fmt.Sprintf(`"%s" /e:on /v:off /d /s /c "%s"`, cmd, strings.Join(words, " ")), nil
}

func batchWord(arg string) string {
	// Scripts compare %1 with bare words, so those stay bare.
	if arg != "" && !strings.ContainsAny(arg, " \t\"&|<>^()%!,;=") {
		return arg
	}
	var word strings.Builder
	backslashes := 0 // those before a quote are doubled, for the program that the script starts
	for _, r := range arg {
		switch r {
		case '"':
			word.WriteString(strings.Repeat(`\`, backslashes) + `""`)
		case '%':
			word.WriteString("%%cd:~,%") // an empty part of a variable, so that no name is formed
		default:
			word.WriteRune(r)
		}
		if r == '\\' {
			backslashes++
		} else {
			backslashes = 0
		}
	}
	return `"` + word.String() + strings.Repeat(`\`, backslashes) + `"`
}
