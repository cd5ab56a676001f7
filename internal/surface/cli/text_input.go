package cli

import (
	"bufio"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"belay/internal/base/bytesize"
	"belay/internal/base/fault"
	"belay/internal/base/userfile"
)

// pipePatience is how long a command that has its text already waits to see whether more is piped
// in. Many programs leave a pipe open and never write to it.
const pipePatience = 500 * time.Millisecond

// A textInput is a prompt or an objective: from an argument, a file, standard input, or several.
type textInput struct {
	name string // in the usage
	file string
	most int64
}

func textFlag(cmd *cobra.Command, name string, most int64) *textInput {
	in := &textInput{name: name, most: most}
	cmd.Flags().
		StringVar(&in.file, "file", "", "read the "+name+", or the rest of it, from the file at `PATH`, or from -")
	return in
}

// accepts is the check of a command's arguments.
func (in *textInput) accepts(cmd *cobra.Command, args []string) error {
	if len(args) == 0 && (in.file != "" || isPiped()) {
		return nil
	}
	return one(in.name)(cmd, args)
}

// read joins the parts with blank lines. If optional is set, there may be none.
func (in *textInput) read(args []string, optional bool, notes terminal) (string, error) {
	var parts []string
	wantsInput := in.file == "-" || slices.Contains(args, "-") || len(args) == 0 && in.file == "" && !optional
	if len(args) > 0 && args[0] != "-" {
		parts = append(parts, args[0])
	}
	if in.file != "" && in.file != "-" {
		text, err := readText(in.file, in.most)
		if err != nil {
			return "", err
		}
		parts = append(parts, strings.TrimSpace(text))
	}
	if wantsInput || isPiped() && hasPipedText(notes) {
		text, err := readText("-", in.most)
		if err != nil {
			return "", err
		}
		parts = append(parts, strings.TrimSpace(text))
	}
	text := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
	if text == "" && !optional && (len(args) == 0 || wantsInput) {
		return "", fault.New(fault.Invalid, "The %s is empty.", strings.ToLower(in.name))
	}
	return text, nil
}

// isPiped reports whether standard input is a pipe or a file.
func isPiped() bool {
	info, err := os.Stdin.Stat()
	return err == nil && (info.Mode().IsRegular() || info.Mode()&fs.ModeNamedPipe != 0)
}

var standardInput = sync.OnceValue(func() *bufio.Reader { return bufio.NewReader(os.Stdin) })

func hasPipedText(notes terminal) bool {
	came := make(chan bool, 1)
	go func() {
		_, err := standardInput().Peek(1)
		came <- err == nil
	}()
	select {
	case hasText := <-came:
		return hasText
	case <-time.After(pipePatience):
		notes.in(faint).printf("Nothing has come on standard input, so it is left out. To wait for it, add --file -.\n")
		return false
	}
}

// readText returns a text file's content or, for the name "-", standard input.
func readText(name string, most int64) (string, error) {
	source, label := io.Reader(standardInput()), "Standard input"
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return "", fault.New(fault.NotFound, "The file cannot be read: %w.", err)
		}
		defer file.Close()
		source, label = file, name
	}
	data, err := io.ReadAll(io.LimitReader(source, 2*most+3)) // UTF-16 takes twice the room
	if err != nil {
		return "", fault.New(fault.Invalid, "%s cannot be read: %w.", label, err)
	}
	tooLong := fault.New(fault.Invalid, "%s holds more than the limit of %s.", label, bytesize.Size(most))
	if int64(len(data)) > 2*most+2 {
		return "", tooLong
	}
	text, err := userfile.Decode(label, data)
	if int64(len(text)) > most {
		return "", tooLong
	}
	return text, err
}
