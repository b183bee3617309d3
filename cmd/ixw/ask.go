package main

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/cmd/ixw/internal/remote"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/comment"
	"github.com/inferencex/ixw/internal/store"
)

// localPages is where "ixw serve" listens unless told otherwise.
const localPages = "http://127.0.0.1:8080"

// A source answers the commands that work with IXW_SERVER. At most one of its fields is set.
type source struct {
	server *remote.Server
	store  *store.Store
}

// pages is where the source's own pages are, as far as can be known.
func (s source) pages() string {
	if s.server != nil {
		return s.server.Address()
	}
	return localPages
}

func (a *app) withSource(ctx context.Context, work func(source) error) error {
	address := strings.TrimSpace(a.getenv("IXW_SERVER"))
	if address == "" || a.demo {
		return a.withStore(ctx, func(s *store.Store) error { return work(source{store: s}) })
	}
	a.working = true
	server, err := remote.New(address, a.setting("IXW_READ_TOKEN"))
	if err != nil {
		return err
	}
	return work(source{server: server})
}

// A question can be put to a server or to a database, with the same answer.
type question[T any] struct {
	call remote.Call
	// runs are pulled first, if the database lacks them and there is a token. A 0 stands for none.
	runs  []int64
	local func(context.Context, *store.Store) (*T, error)
	// alone, if set, answers with neither server nor database.
	alone func(context.Context) (*T, error)
	// path is that of the results on disk which the question is about, if any.
	path     string
	markdown func(*T, comment.Options) string
	// measured names the metrics that an answer's tables can show. It is nil for an answer without any.
	measured func(*T) []string
}

// inSnapshot makes a question's local answer from a read.
func inSnapshot[T any](read func(context.Context, *store.Snapshot) (*T, error)) func(context.Context, *store.Store) (*T, error) {
	return func(ctx context.Context, s *store.Store) (answer *T, err error) {
		err = s.Read(ctx, func(snapshot *store.Snapshot) error { answer, err = read(ctx, snapshot); return err })
		return answer, err
	}
}

func (q question[T]) ask(ctx context.Context, a *app, from source) (*T, error) {
	if q.alone != nil {
		return q.alone(ctx)
	}
	if from.server != nil {
		answer := new(T)
		return answer, from.server.JSON(ctx, q.call, answer)
	}
	for _, id := range q.runs {
		if id == 0 {
			continue
		}
		if err := a.pullIfUnknown(ctx, from.store, id); err != nil {
			return nil, err
		}
	}
	return q.local(ctx, from.store)
}

// wording is the flags that say how an answer is told to people.
type wording struct {
	lang    comment.Lang
	metrics []string
}

func (w *wording) addFlags(command *cobra.Command) {
	command.Flags().Var(langFlag(&w.lang), "lang", "language of the Markdown (default en)")
	command.Flags().StringArrayVar(&w.metrics, "metrics", nil, "show these `NAMES` in the tables, with commas between, such as p99_ttft,avg_power_w")
}

func (q question[T]) options(a *app, answer *T, w wording) (options comment.Options, err error) {
	options = comment.Options{Lang: w.lang, PublicURL: a.getenv("IXW_PUBLIC_URL")}
	if len(w.metrics) > 0 {
		options.Metrics, err = review.ChooseMetrics(w.metrics, q.measured(answer))
	}
	return options, err
}

// word leaves the wording to the server, which knows its public address, unless IXW_PUBLIC_URL names another.
func (q question[T]) word(ctx context.Context, from source, answer *T, options comment.Options) (string, error) {
	if from.server != nil && options.PublicURL == "" {
		return from.server.Markdown(ctx, q.call, string(options.Lang), options.Metrics)
	}
	options.PublicURL = cmp.Or(options.PublicURL, localPages)
	return q.markdown(answer, options), nil
}

func langFlag(lang *comment.Lang) parsedFlag {
	return choiceFlag(lang, string(comment.English), string(comment.Chinese), string(comment.Both))
}
