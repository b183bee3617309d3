// Package launch reads the arguments that a server or its client was started with, as flags.
// It leaves out what differs between any two launches, such as ports and paths, and masks secrets.
package launch

import (
	"bufio"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/google/shlex"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
)

// startUpBytes is more of a log than an engine writes before it lists its arguments.
const startUpBytes = 2 << 20

// What vLLM and SGLang write before their lists.
const (
	changedArguments = "non-default args: "
	allArguments     = "server_args="
)

// Read takes the arguments from a launch command, or from the start of a log. They are zero if the file has none.
func Read(kind domain.AttachmentKind, file io.Reader) (domain.Arguments, error) {
	start := decode.Text(io.LimitReader(file, startUpBytes))
	if kind == domain.LaunchCommand {
		text, err := io.ReadAll(start)
		return ofCommand(string(text)), err
	}
	lines := bufio.NewReader(start)
	for {
		line, err := lines.ReadString('\n')
		if found := ofLogLine(line); found.Options != "" {
			return found, nil
		}
		if errors.Is(err, io.EOF) {
			return domain.Arguments{}, nil
		}
		if err != nil {
			return domain.Arguments{}, err
		}
	}
}

func ofLogLine(line string) domain.Arguments {
	_, list, found := strings.Cut(line, changedArguments)
	exhaustive := !found
	if exhaustive {
		_, list, found = strings.Cut(line, allArguments)
	}
	if !found || !opensFields(list) {
		return domain.Arguments{}
	}
	all := flags{}
	eachLeaf("", list, func(name, value string) {
		drawnByEngine := name == "random_seed"
		if !drawnByEngine && (exhaustive || !isNone(value)) {
			all.add(flagName(name), value)
		}
	})
	return domain.Arguments{Options: domain.OptionsOf(all), Exhaustive: exhaustive}
}

var (
	variable = regexp.MustCompile(`^[A-Z][A-Z0-9_]*=`)
	operator = regexp.MustCompile(`^(\d?>|[|&;])`)
	// dollarQuoted is how the shell prints a value of several lines.
	dollarQuoted = regexp.MustCompile(`\$'[^']*'`)
	escapedSpace = strings.NewReplacer(`\n`, " ", `\r`, " ", `\t`, " ")
	continuation = strings.NewReplacer("\\\r\n", " ", "\\\n", " ")
)

func ofCommand(text string) domain.Arguments {
	text = dollarQuoted.ReplaceAllStringFunc(text, func(quoted string) string { return escapedSpace.Replace(quoted[1:]) })
	words, err := shlex.Split(continuation.Replace(text))
	if err != nil || len(words) == 0 {
		return domain.Arguments{}
	}
	all := flags{}
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		name, value, joined := strings.Cut(word, "=")
		if variable.MatchString(word) {
			all.add(name, value)
		}
		if !isFlag(word) || word == "-m" { // Python's, before the program's name
			continue
		}
		var values []string
		if joined {
			values = []string{value}
		}
		for !joined && len(words) > 0 && !isFlag(words[0]) && !operator.MatchString(words[0]) {
			values = append(values, words[0])
			words = words[1:]
		}
		all.addFlag(flagName(name), values)
	}
	return domain.Arguments{Options: domain.OptionsOf(all)}
}

var flagStart = regexp.MustCompile(`^--?[A-Za-z]`)

func isFlag(word string) bool { return flagStart.MatchString(word) }
