// Package launch reads the arguments that a server or its client was started with, as flags.
// It leaves out what differs between any two launches, such as ports and paths, and masks secrets.
package launch

import (
	"bufio"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/google/shlex"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/redact"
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

var variable = regexp.MustCompile(`^[A-Z][A-Z0-9_]*=`)

func ofCommand(text string) domain.Arguments {
	words, err := shlex.Split(strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(text))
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
		for !joined && len(words) > 0 && !isFlag(words[0]) {
			values = append(values, words[0])
			words = words[1:]
		}
		all.addFlag(flagName(name), values)
	}
	return domain.Arguments{Options: domain.OptionsOf(all)}
}

var flagStart = regexp.MustCompile(`^--?[A-Za-z]`)

func isFlag(word string) bool { return flagStart.MatchString(word) }

var flagSpelling = strings.NewReplacer("_", "-", "=", "-")

// flagName gives a flag and the log's name for it one spelling.
func flagName(name string) string {
	return "--" + flagSpelling.Replace(strings.ToLower(strings.TrimLeft(name, "-")))
}

type flags map[string]string

func (f flags) addFlag(name string, values []string) {
	value := strings.Join(values, " ")
	switch {
	case len(values) == 0:
		f.add(name, "true")
	case strings.HasPrefix(value, "{"):
		eachLeaf(name, value, func(name, value string) { f.add(flagName(name), value) })
	default:
		f.add(name, value)
	}
}

var (
	// incidental names an address, a place on disk or one launch. The checkpoint is compared by itself.
	incidental = regexp.MustCompile(`(?i)[-._](ports?|hosts?|ip|addr|address|urls?|dir|folder|file|engine-id)$|^--(model|model-tag|model-path|tokenizer|tokenizer-path|served-model-name)$`)
	place      = regexp.MustCompile(`^\[?(/|\.\.?/|~/|[a-z]+://)`)
	secret     = regexp.MustCompile(`(?i)(api|access|secret|private|auth)[-_]?keys?$|password|secret|credential|(^|[-_.])(hf|auth|access|api|hub|github|session)[-_]token$|^(--)?token$`)
)

func (f flags) add(name, value string) {
	switch {
	case len(f) == domain.MostOptions, incidental.MatchString(name), place.MatchString(value):
	case secret.MatchString(name) && !isNone(value):
		f[redact.Text(name)] = redact.Mark
	default:
		f[redact.Text(name)] = redact.Setting(name, plainValue(value))
	}
}

func isNone(value string) bool { return value == "None" || value == "null" }

var decimal = regexp.MustCompile(`^-?\d+\.\d+$`)

// plainValue gives 0.90 and 0.9, or True and true, one spelling.
func plainValue(value string) string {
	switch {
	case isNone(value):
		return "none"
	case value == "True", value == "False":
		return strings.ToLower(value)
	case decimal.MatchString(value):
		number, _ := strconv.ParseFloat(value, 64) // The pattern has checked it.
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return value
}
