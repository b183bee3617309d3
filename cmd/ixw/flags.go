package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query"
)

// A parsedFlag checks its value as the command line is read, so that a bad one is an error of usage.
type parsedFlag struct {
	kind string
	set  func(string) error
}

func (f parsedFlag) Type() string          { return f.kind }
func (f parsedFlag) String() string        { return "" }
func (f parsedFlag) Set(text string) error { return f.set(text) }

func runFlag(id *int64) parsedFlag { return runAndAttemptFlag(id, new(int)) }

func runAndAttemptFlag(id *int64, attempt *int) parsedFlag {
	return parsedFlag{"RUN", func(text string) (err error) { *id, *attempt, err = domain.ParseRunReference(text); return err }}
}

func dateFlag(moment *time.Time) parsedFlag {
	return parsedFlag{"DATE", func(text string) (err error) { *moment, err = domain.ParseMoment(text); return err }}
}

func numberFlag[T int | int64](n *T, limit T) parsedFlag {
	return parsedFlag{"N", func(text string) error {
		value, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
		if err != nil || value < 1 || value > int64(limit) {
			return fmt.Errorf("expected a whole number from 1 to %d", limit)
		}
		*n = T(value)
		return nil
	}}
}

func attemptFlag(attempt *int) parsedFlag { return numberFlag(attempt, decode.MaxAttempt) }

func choiceFlag[T ~string](value *T, choices ...string) parsedFlag {
	return parsedFlag{strings.Join(choices, "|"), func(text string) error {
		if text = strings.ToLower(strings.TrimSpace(text)); !slices.Contains(choices, text) {
			return fmt.Errorf("expected one of %s", strings.Join(choices, ", "))
		}
		*value = T(text)
		return nil
	}}
}

// filterFlags makes a flag of each parameter of some lists, which hands its name and text to take.
func filterFlags(command *cobra.Command, lists query.List, take func(name, text string)) {
	for _, p := range lists.Parameters() {
		value := parsedFlag{kind: cmp.Or(strings.Join(p.Choices, "|"), p.Hint, "VALUE"), set: func(text string) error {
			take(p.Name, text)
			return nil
		}}
		if value.kind == "true|false" {
			value.kind = "bool"
		}
		usage := cmp.Or(p.Doc, "Only results with this "+strings.ReplaceAll(p.Name, "_", " "))
		flag := command.Flags().VarPF(value, strings.ReplaceAll(p.Name, "_", "-"), "", strings.ToLower(usage[:1])+usage[1:])
		if value.kind == "bool" {
			flag.NoOptDefVal, flag.DefValue = "true", "false"
		}
	}
}
