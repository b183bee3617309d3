package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

const recentRuns, smallRun, largeRun = 200, 4, 500

// A trial is ixw on one corpus.
type trial struct {
	*bench
	subject
	folder string
	corpus *runFolders
	// recent is the rows of the corpus's newest runs, from which new runs are made.
	recent [][]row
	routes routes

	ingest        timings
	databaseBytes int64
	// plainURL is the database of the last bare load, if there was one.
	plainURL string
}

type timings []time.Duration

func (t *timings) add(work func() error) error {
	start := time.Now()
	err := work()
	*t = append(*t, time.Since(start))
	return err
}

func (t timings) percentile(p int) time.Duration {
	return slices.Sorted(slices.Values(t))[len(t)*p/100]
}

func (t timings) median() time.Duration { return t.percentile(50) }

// begin ingests a corpus, and two unofficial runs to compare. It starts no server.
func (b *bench) begin(ctx context.Context, folder string) (*trial, error) {
	log.Printf("ingesting %s", folder)
	scratch, err := os.MkdirTemp(b.dir, "runs")
	if err != nil {
		return nil, err
	}
	t := &trial{bench: b, subject: subject{binary: b.ixw}, folder: folder}
	t.corpus, err = openCorpus(folder, scratch)
	if err != nil {
		return nil, err
	}
	t.recent, err = t.corpus.newest(recentRuns)
	if err != nil {
		return nil, err
	}
	t.databaseURL, err = t.ingestCorpus(ctx)
	if err != nil {
		return nil, err
	}
	err = inDatabase(ctx, t.databaseURL, func(conn *pgx.Conn) error {
		return conn.QueryRow(ctx, `SELECT pg_database_size(current_database())`).Scan(&t.databaseBytes)
	})
	if err != nil {
		return nil, err
	}
	smallID, err := t.store(ctx, distinct(t.recent, smallRun), false)
	if err != nil {
		return nil, err
	}
	largeID, err := t.store(ctx, distinct(t.recent, largeRun), false)
	t.routes = b.routesFor(smallID, largeID)
	return t, err
}

// ingestCorpus times the filling of a new database.
func (t *trial) ingestCorpus(ctx context.Context) (url string, err error) {
	url, err = t.newDatabase(ctx)
	if err != nil {
		return "", err
	}
	ixw := subject{binary: t.ixw, databaseURL: url}
	if err := ixw.run(ctx, "migrate"); err != nil {
		return "", err
	}
	if err := execute(ctx, url, `CHECKPOINT`); err != nil {
		return "", err
	}
	return url, t.ingest.add(func() error { return ixw.run(ctx, "ingest", t.folder) })
}

// measureIngest has the two loads take turns, so that a slow spell of the machine falls on both.
func (t *trial) measureIngest(ctx context.Context) error {
	t.stop()
	var bare timings
	for round := range t.loads {
		if round > 0 { // The trial began with one.
			if _, err := t.ingestCorpus(ctx); err != nil {
				return err
			}
		}
		if err := t.loadBare(ctx, &bare); err != nil {
			return err
		}
	}
	printMeasureHead()
	printRow("Ingest of the corpus, against the bare load", seconds(t.ingest.median()), seconds(bare.median()), ratio(t.ingest.median(), bare.median(), 1.2), "1.2")
	printRow("Database", marked(megabytes(t.databaseBytes), t.databaseBytes <= 250e6), "", "", "250 MB")
	return nil
}

// restart also keeps the writing of one part from slowing the next.
func (t *trial) restart(ctx context.Context) error {
	t.stop()
	if err := execute(ctx, t.databaseURL, `CHECKPOINT`); err != nil {
		return err
	}
	return t.serve(ctx)
}

// store writes a run and ingests it.
func (t *trial) store(ctx context.Context, rows []row, official bool) (id int64, err error) {
	run, err := t.corpus.write(rows, official)
	if err != nil {
		return 0, err
	}
	return run.ID, t.run(ctx, "ingest", run.dir)
}

func inDatabase(ctx context.Context, url string, use func(*pgx.Conn) error) error {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return fmt.Errorf("connecting to the bench's Postgres: %w", err)
	}
	defer func() { _ = conn.Close(ctx) }()
	return use(conn)
}

func execute(ctx context.Context, url, sql string) error {
	return inDatabase(ctx, url, func(conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, sql)
		return err
	})
}
