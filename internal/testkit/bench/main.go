// Command bench measures ixw beside three baselines in the same run, and prints
// the tables of docs/performance.md. All load goes to its own servers on loopback.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"time"

	"github.com/inferencex/ixw/internal/store/embedded"
	"github.com/inferencex/ixw/internal/testkit/corpus"
)

type options struct {
	ixw, corpusOnly  string
	runs, largeRuns  string
	rows, scale      int
	model, asOf, day string
	rounds           int
	load             time.Duration
}

func main() {
	var o options
	flag.StringVar(&o.ixw, "ixw", "bin/ixw", "the binary to measure")
	flag.StringVar(&o.runs, "runs", "", "a folder of run folders, in place of a generated corpus")
	flag.StringVar(&o.largeRuns, "large-runs", "", "the same for the larger corpus")
	flag.StringVar(&o.corpusOnly, "write-corpus", "", "only write a corpus to this folder")
	flag.IntVar(&o.rows, "rows", 80_000, "benchmark rows to generate")
	flag.IntVar(&o.scale, "scale", 10, "how many times larger the second generated corpus is; 0 for none")
	flag.StringVar(&o.model, "model", corpus.Model, "the model to ask for, as result rows name it")
	flag.StringVar(&o.asOf, "as-of", "2026-04-01", "the day of the as-of reply")
	flag.StringVar(&o.day, "day", corpus.Day, "the day of the replies about one day")
	flag.IntVar(&o.rounds, "rounds", 21, "first requests to take the median of")
	flag.DurationVar(&o.load, "load", 2*time.Second, "the length of each spell of load, in whole seconds")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := o.run(ctx, os.Stdout)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func (o options) run(ctx context.Context, out io.Writer) (err error) {
	if o.corpusOnly != "" {
		return corpus.Write(o.corpusOnly, o.rows)
	}
	if _, err := exec.LookPath("wrk"); err != nil {
		return fmt.Errorf("the load comes from wrk, which Debian and Homebrew have: %w", err)
	}
	dir, err := os.MkdirTemp("", "ixw-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if err := errors.Join(os.Chmod(dir, 0o755), o.generate(dir)); err != nil {
		return err
	}
	postgres, err := embedded.Join(ctx, embedded.Options{Dir: filepath.Join(dir, "postgres"), BinDir: os.Getenv("IXW_PG_BIN")})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, postgres.Leave()) }()

	var trials []*trial
	for i, runs := range []string{o.runs, o.largeRuns} {
		if runs == "" {
			continue
		}
		t, err := o.begin(ctx, postgres, runs, filepath.Join(dir, fmt.Sprint("trial", i)), []int{loadRounds, 1}[i])
		if err != nil {
			return err
		}
		defer t.end()
		trials = append(trials, t)
	}
	if err := measure(ctx, trials); err != nil {
		return err
	}
	_, err = io.WriteString(out, report(trials))
	return err
}

// generate writes the corpora, unless a folder was given.
func (o *options) generate(dir string) error {
	if o.runs != "" {
		return nil
	}
	write := func(rows int) (string, error) {
		log.Printf("generating %d rows", rows)
		path := filepath.Join(dir, strconv.Itoa(rows))
		return path, corpus.Write(path, rows)
	}
	var err error
	if o.runs, err = write(o.rows); err == nil && o.scale > 1 {
		o.largeRuns, err = write(o.rows * o.scale)
	}
	return err
}
