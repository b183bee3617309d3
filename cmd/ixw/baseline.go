package main

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/cmd/ixw/internal/remote"
	"github.com/inferencex/ixw/cmd/ixw/internal/terminal"
	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/comment"
	"github.com/inferencex/ixw/internal/store"
)

func (a *app) baselineCommand() *cobra.Command {
	var day time.Time
	var out output
	command := &cobra.Command{
		Use:     "baseline CONFIG_KEY",
		Short:   "Show a config key's newest official points and evals",
		Example: "  ixw baseline qwen3.5-fp8-h100-sglang-mtp\n  ixw baseline qwen3.5-fp8-h100-sglang-mtp --date 2026-08-01 --format markdown",
		Args:    arguments("CONFIG_KEY"),
		RunE: func(command *cobra.Command, args []string) error {
			key := strings.TrimSpace(args[0])
			if key == "" {
				return errors.New("CONFIG_KEY is empty")
			}
			_, err := question[published.KeyBaseline]{call: remote.Baseline(key, day), markdown: comment.Baseline, measured: review.MeasuredIn,
				local: inSnapshot(func(ctx context.Context, s *store.Snapshot) (*published.KeyBaseline, error) {
					return published.Baseline(ctx, s, key, day)
				}),
			}.print(command.Context(), a, out, terminal.Baseline)
			return err
		},
	}
	command.Flags().Var(dayFlag(&day), "date", "as published at the end of this day (default: now)")
	out.addFlags(command, true)
	return command
}
