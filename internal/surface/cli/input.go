package cli

import (
	"bufio"
	"context"
	"os"
	"strings"
	"sync"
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
