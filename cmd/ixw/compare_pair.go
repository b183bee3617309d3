package main

import (
	"context"
	"errors"
	"maps"

	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/internal/decode/loadclient"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/comment"
	"github.com/inferencex/ixw/internal/review/unstored"
)

// baselineOnDisk is the flags that compare one path with another.
type baselineOnDisk struct {
	path   string
	labels loadclient.Labels // where it differs from the other side
}

func (b *baselineOnDisk) addFlags(command *cobra.Command) {
	b.labels = loadclient.Labels{}
	command.Flags().Var(nameFlag(&b.path, "PATH"), "baseline-path", "compare with these results on disk, without a database")
	command.Flags().Var(assignmentFlag(b.labels), "baseline-set", "as --set, for --baseline-path alone, such as image=vllm/vllm-openai:v0.10.2")
}

func (f *comparisonFlags) ofPair(a *app, path string, baseline baselineOnDisk) (q question[review.Comparison], err error) {
	switch {
	case baseline.path == "":
		return q, errors.New("--baseline-set needs --baseline-path")
	case f.baseline != "" || f.Baseline != review.Choice{} || f.Attempt != 0:
		return q, errors.New("--baseline-path takes no other baseline, and no --attempt")
	}
	latest, err := a.readPath(path, f.labels)
	if err != nil {
		return q, err
	}
	labels := maps.Clone(f.labels)
	maps.Copy(labels, baseline.labels)
	before, err := a.readPath(baseline.path, labels)
	return question[review.Comparison]{path: path, markdown: comment.Markdown, measured: (*review.Comparison).Measured,
		alone: func(ctx context.Context) (*review.Comparison, error) {
			return unstored.ComparePair(ctx, unstored.Side{Path: path, Results: latest}, unstored.Side{Path: baseline.path, Results: before}, f.ConfigKey)
		}}, err
}
