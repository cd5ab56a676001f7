package cli

import (
	"bufio"
	"context"
	"io"
	"os"
	"strings"
	"sync"

	"belay/internal/base/bytesize"
	"belay/internal/base/fault"
	"belay/internal/base/userfile"
)

// inputFailure is why typedLines was closed, if not at the end of input.
var inputFailure error

// typedLines returns the lines of standard input. Nothing is read before its first call.
var typedLines = sync.OnceValue(func() <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		scanner := bufio.NewScanner(os.Stdin)
		for scanner.Scan() {
			lines <- scanner.Text()
		}
		inputFailure = scanner.Err()
	}()
	return lines
})

// nextLine waits for a line. None is given after Ctrl-C or Ctrl-D.
func nextLine(ctx context.Context) (line string, given bool) {
	select {
	case line, given = <-typedLines():
	case <-ctx.Done():
	}
	return line, given
}

// agrees asks the person at the terminal. Enter alone gives the usual answer.
func (p *program) agrees(ctx context.Context, question string, usual bool) bool {
	choices := "[y/N]"
	if usual {
		choices = "[Y/n]"
	}
	p.err.printf("%s %s ", question, choices)
	line, given := nextLine(ctx)
	answer := strings.ToLower(strings.TrimSpace(line))
	return given && (answer == "y" || answer == "yes" || answer == "" && usual)
}

// readText returns a text file's content or, for the name "-", standard input.
func readText(name string, most int64) (string, error) {
	if name != "-" {
		if _, err := os.Stat(name); err != nil {
			return "", fault.New(fault.NotFound, "There is no file %s.", name)
		}
		return userfile.Text(name, most)
	}
	data, err := io.ReadAll(io.LimitReader(os.Stdin, most+1))
	if err != nil {
		return "", err
	}
	if int64(len(data)) > most {
		return "", fault.New(fault.Invalid, "Standard input holds more than the limit of %s.", bytesize.Size(most))
	}
	return userfile.Decode("Standard input", data)
}
