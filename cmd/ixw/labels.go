package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/internal/decode/loadclient"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/warehouse/local"
)

const labelsHelp = `The output of vLLM's, SGLang's or aiperf's load client does not say all that was measured.
--model, --hardware and the like supply the rest, and override what a file says.`

var errLabelsForRun = errors.New("--model, --hardware and the like describe a load client's files, not a run")

// labelFlags adds the flags that say what a load client measured, and returns what they will fill.
func labelFlags(command *cobra.Command) loadclient.Labels {
	labels := loadclient.Labels{}
	for _, flag := range loadclient.Flags {
		set := func(text string) error { return labels.Set(flag.Name, text) }
		command.Flags().Var(parsedFlag{kind: flag.Hint, set: set}, flag.Name, "for a load client's output: the "+flag.Usage)
	}
	command.Flags().Var(assignmentFlag(labels), "set", "for a load client's output: any other field, such as ep=8")
	return labels
}

func assignmentFlag(labels loadclient.Labels) parsedFlag {
	return parsedFlag{kind: "FIELD=VALUE", set: labels.Assign}
}

// readPath tells of the skipped files at once, since a server that is asked never sees them.
func (a *app) readPath(path string, labels loadclient.Labels) (localResults, error) {
	a.working = true
	results, err := local.ReadPath(path, labels)
	if err != nil {
		return localResults{}, err
	}
	for _, warning := range results.Warnings() {
		a.logf("warning: %s", domain.Plain(warning))
	}
	return localResults{results}, nil
}

// localResults are those whose skipped files have been told of already.
type localResults struct{ *local.Results }

func (localResults) Warnings() []string { return nil }
