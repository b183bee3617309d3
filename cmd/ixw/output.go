package main

import (
	"cmp"
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/cmd/ixw/internal/terminal"
	"github.com/inferencex/ixw/internal/review/comment"
	"github.com/inferencex/ixw/internal/server"
)

// An output is the form in which a question's answer is printed.
type output struct {
	format string
	asJSON bool
	wording
}

// addFlags offers a table and JSON, Markdown if the answer has any, and the other formats.
func (o *output) addFlags(command *cobra.Command, hasMarkdown bool, others ...string) {
	formats := []string{"table", "json"}
	if hasMarkdown {
		formats = []string{"table", "markdown", "json"}
		o.wording.addFlags(command)
	}
	formats = append(formats, others...)
	command.Flags().Var(choiceFlag(&o.format, formats...), "format", "output format (default table)")
	command.Flags().BoolVar(&o.asJSON, "json", false, "same as --format json")
}

// print asks the question, and prints and returns its answer.
func (q question[T]) print(ctx context.Context, a *app, o output, table func(*T, comment.Options) *terminal.Text) (answer *T, err error) {
	with := a.withSource
	if q.alone != nil {
		with = func(_ context.Context, work func(source) error) error { return work(source{}) }
	}
	err = with(ctx, func(from source) error {
		if answer, err = q.ask(ctx, a, from); err != nil {
			return err
		}
		options, err := q.options(a, answer, o.wording)
		if err != nil {
			return err
		}
		if o.format == "html" && !o.asJSON {
			return a.printHTML(server.Document{Path: q.path, Answer: answer})
		}
		if o.format != "markdown" || o.asJSON {
			options.PublicURL = cmp.Or(options.PublicURL, from.pages())
			return a.present(o.asJSON || o.format == "json", answer, table(answer, options))
		}
		text, err := q.word(ctx, from, answer, options)
		if err == nil {
			_, err = io.WriteString(a.stdout, text)
		}
		return err
	})
	return answer, err
}
