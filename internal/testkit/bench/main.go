// Command bench measures ixw beside three baselines in the same run, and prints
// the tables of docs/performance.md. All load goes to its own servers on loopback.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/store/embedded"
	"github.com/inferencex/ixw/internal/testkit/corpus"
)

type options struct {
	ixw, examples         string
	corpusOnly            string
	parts                 []string
	runs, largeRuns       string
	rows, scale, huge     int
	model, asOf, day      string
	rounds, loads, spells int
	load                  time.Duration
}

// A part takes some measures on the usual corpus, and prints their table.
type part struct {
	name    string
	measure func(*trial, context.Context) error
}

// Those that store runs come last.
var parts = []part{
	{"ingest", (*trial).measureIngest},
	{"first", (*trial).measureFirstRequests},
	{"dashboard", (*trial).measureDashboardSchema},
	{"repeated", (*trial).measureRepeatedRequests},
	{"fair", (*trial).measureFairness},
	{"ready", (*trial).measureReadiness},
	{"writes", (*trial).measureReadsAmidWrites},
	{"memory", (*trial).measureMemory},
}

// growthPart loads corpora of its own.
const growthPart = "growth"

func main() {
	log.SetFlags(log.Ltime)
	o, err := parseFlags()
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err = o.run(ctx)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func parseFlags() (options, error) {
	var names []string
	for _, p := range parts {
		names = append(names, p.name)
	}
	names = append(names, growthPart)

	var o options
	chosen := flag.String("parts", strings.Join(names, ","), "the parts to run")
	flag.StringVar(&o.ixw, "ixw", "bin/ixw", "the binary to measure")
	flag.StringVar(&o.examples, "examples", "graph/queries", "the folder of GraphQL examples")
	flag.StringVar(&o.runs, "runs", "", "a folder of run folders, in place of a generated corpus")
	flag.StringVar(&o.largeRuns, "large-runs", "", "the same for the larger corpus")
	flag.StringVar(&o.corpusOnly, "write-corpus", "", "only write a corpus to this folder")
	flag.IntVar(&o.rows, "rows", 80_000, "benchmark rows to generate")
	flag.IntVar(&o.scale, "scale", 10, "how many times larger the second generated corpus is; 0 leaves it out")
	flag.IntVar(&o.huge, "huge", 45_000, "rows of the run that four readers compare at once")
	flag.StringVar(&o.model, "model", corpus.Model, "the model to ask for, as result rows name it")
	flag.StringVar(&o.asOf, "as-of", "2026-04-01", "the day of the as-of reply")
	flag.StringVar(&o.day, "day", corpus.Day, "the day of the replies about one day")
	flag.IntVar(&o.rounds, "rounds", 9, "first requests to take the median of")
	flag.IntVar(&o.loads, "loads", 3, "ingests of the corpus to take the median of")
	flag.IntVar(&o.spells, "spells", 7, "spells of load to take the median of")
	flag.DurationVar(&o.load, "load", time.Second, "the length of each spell of load, in whole seconds")
	flag.Parse()

	o.parts = strings.Split(*chosen, ",")
	for _, name := range o.parts {
		if !slices.Contains(names, name) {
			return o, fmt.Errorf("-parts: %q is none of %s", name, strings.Join(names, ", "))
		}
	}
	return o, nil
}

// A bench is the Postgres and the scratch folder that all trials share.
type bench struct {
	options
	dir       string
	postgres  *embedded.Cluster
	databases int
}

func (o options) run(ctx context.Context) (err error) {
	if o.corpusOnly != "" {
		return corpus.Write(o.corpusOnly, o.rows)
	}
	if _, err := exec.LookPath("wrk"); err != nil {
		return fmt.Errorf("the load comes from wrk, which Debian and Homebrew have: %w", err)
	}
	b := &bench{options: o}
	b.dir, err = os.MkdirTemp("", "ixw-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	if err := os.Chmod(b.dir, 0o755); err != nil {
		return err
	}
	b.postgres, err = embedded.Join(ctx, embedded.Options{Dir: filepath.Join(b.dir, "postgres"), BinDir: os.Getenv("IXW_PG_BIN")})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.postgres.Leave()) }()

	hasLargeCorpus := b.largeRuns != "" || b.runs == "" && b.scale > 1
	b.runs, err = b.corpusIn(b.runs, b.rows)
	if err != nil {
		return err
	}
	if err := b.runParts(ctx); err != nil {
		return err
	}
	if !hasLargeCorpus || !slices.Contains(b.parts, growthPart) {
		return nil
	}
	return b.measureGrowth(ctx)
}

// runParts gives each part a new server, so that none inherits a cache or a peak of memory.
func (b *bench) runParts(ctx context.Context) error {
	if slices.Equal(b.parts, []string{growthPart}) {
		return nil
	}
	t, err := b.begin(ctx, b.runs)
	if err != nil {
		return err
	}
	defer t.stop()
	var failures error
	for _, p := range parts {
		if !slices.Contains(b.parts, p.name) {
			continue
		}
		log.Print(p.name)
		if err := t.restart(ctx); err != nil {
			return errors.Join(failures, err)
		}
		if err := p.measure(t, ctx); err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", p.name, err))
		}
	}
	return failures
}

// corpusIn returns the given folder, or else one that it generates.
func (b *bench) corpusIn(given string, rows int) (string, error) {
	if given != "" {
		return given, nil
	}
	log.Printf("generating %d rows", rows)
	path := filepath.Join(b.dir, strconv.Itoa(rows))
	return path, corpus.Write(path, rows)
}

func (b *bench) newDatabase(ctx context.Context) (url string, err error) {
	b.databases++
	return b.postgres.Database(ctx, fmt.Sprint("bench", b.databases))
}
