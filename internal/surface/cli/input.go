package cli

import (
	"context"
	"os"
	"strings"
	"sync"
	"time"
)

// typedKeys returns what comes on standard input: from a raw terminal as it is typed, and else
// a line at a time. Nothing is read before its first call. It is closed when input ends.
var typedKeys = sync.OnceValue(func() <-chan []byte {
	keys := make(chan []byte)
	read := func() ([]byte, error) { return standardInput().ReadBytes('\n') }
	if stdinIsTerminal() {
		read = readTerminal
	}
	go func() {
		defer close(keys)
		for {
			sent, err := read()
			if len(sent) > 0 {
				keys <- sent
			}
			if err != nil {
				return
			}
		}
	}()
	return keys
})

// readTerminal waits while the shell has the terminal for another program.
func readTerminal() ([]byte, error) {
	sent := make([]byte, 4096)
	count, err := os.Stdin.Read(sent)
	if err != nil && !inForeground(os.Stdin) {
		time.Sleep(progressEvery)
		return nil, nil
	}
	return sent[:count], err
}

// entries turns what was sent into what the user has done.
func (p *program) entries(sent []byte) (entries []entry) {
	s := p.err.screen
	if s.editor == nil {
		return []entry{{typedText, strings.TrimRight(string(sent), "\r\n")}}
	}
	for _, e := range s.editor.feed(sent) {
		switch e.kind {
		case pressedCtrlZ:
			s.erase()
			s.setRaw(false)
			suspendJob()
		case pressedCtrlL:
			s.clear()
		case typedText, pressedCtrlC, pressedCtrlD:
			entries = append(entries, e)
		}
	}
	return entries
}

// nextLine waits for a line, while the screen takes no keys. None is given after Ctrl-C or Ctrl-D.
func nextLine(ctx context.Context) (line string, given bool) {
	select {
	case sent, open := <-typedKeys():
		return strings.TrimRight(string(sent), "\r\n"), open
	case <-ctx.Done():
		return "", false
	}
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
