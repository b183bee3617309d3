package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// flagsFile has a line for each command, and for each way in which it takes a flag.
const flagsFile = "flags.txt"

func recordFlags(ctx context.Context, b build, dir string) error {
	lines, err := commandLines(ctx, b.binary)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, flagsFile), []byte(strings.Join(lines, "\n")+"\n"), 0o644)
}

func checkFlags(ctx context.Context, b build, dir string) ([]string, error) {
	released, err := os.ReadFile(filepath.Join(dir, flagsFile))
	if err != nil {
		return nil, err
	}
	present, err := commandLines(ctx, b.binary)
	if err != nil {
		return nil, err
	}
	return flagBreaks(strings.Split(strings.TrimSpace(string(released)), "\n"), present), nil
}

func flagBreaks(released, present []string) (breaks []string) {
	for _, line := range released {
		if !slices.Contains(present, line) && !takesAnyText(present, line) {
			breaks = append(breaks, "removed or changed: "+line)
		}
	}
	return breaks
}

// takesAnyText tells whether a flag that took one value of some kind has come to take all.
func takesAnyText(present []string, line string) bool {
	words := strings.Fields(line)
	kind := words[len(words)-1]
	flag := strings.TrimSuffix(line, kind)
	if kind == "stringArray" {
		return false
	}
	return slices.Contains(present, flag+"string") || slices.Contains(present, flag+"VALUE")
}

// commandLines reads the help of a command and of all below it.
func commandLines(ctx context.Context, binary string, command ...string) ([]string, error) {
	name := strings.Join(append([]string{"ixw"}, command...), " ")
	help, err := exec.CommandContext(ctx, binary, slices.Concat(command, []string{"--help"})...).Output()
	if err != nil {
		return nil, fmt.Errorf("%s --help: %w", name, err)
	}
	lines := linesOfHelp(name, string(help))
	for _, subcommand := range subcommands(string(help)) {
		more, err := commandLines(ctx, binary, slices.Concat(command, []string{subcommand})...)
		if err != nil {
			return nil, err
		}
		lines = append(lines, more...)
	}
	return lines, nil
}

var (
	commandList = regexp.MustCompile(`(?m)^(?:\w+ )?Commands:\n((?:  .*\n)+)`)
	// flagLine gives the shorthand, the name and the type.
	flagLine = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w-]+)(?: (\S+))?  `)
)

func subcommands(help string) (names []string) {
	for _, list := range commandList.FindAllStringSubmatch(help, -1) {
		for line := range strings.Lines(list[1]) {
			names = append(names, strings.Fields(line)[0])
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "help" })
}

// linesOfHelp gives each choice of a flag a line, so that more can be added.
func linesOfHelp(command, help string) []string {
	lines := []string{command}
	for _, match := range flagLine.FindAllStringSubmatch(help, -1) {
		shorthand, name, kind := match[1], match[2], match[3]
		if name == "--help" {
			continue
		}
		for choice := range strings.SplitSeq(kind, "|") {
			lines = append(lines, strings.TrimSpace(command+" "+name+" "+choice))
		}
		if shorthand != "" {
			lines = append(lines, command+" "+shorthand+" for "+name)
		}
	}
	return lines
}
