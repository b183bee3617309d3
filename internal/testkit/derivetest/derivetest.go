// Package derivetest derives runs from the producer's files, with no database.
package derivetest

import (
	"testing"
	"testing/fstest"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/derive"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/warehouse/folder"
)

// Input decodes one run's folders, each an attempt with its run.json, oldest first.
func Input(t testing.TB, attempts ...fixture.Files) derive.Input {
	t.Helper()
	in := derive.Input{Catalog: catalog.Builtin()}
	for i, files := range attempts {
		contents := read(t, files)
		record, err := decode.Record(contents.Record, domain.DefaultRepo)
		if err != nil {
			t.Fatal(err)
		}
		artifacts, err := decode.ReadRun(contents.Artifacts)
		if err != nil {
			t.Fatal(err)
		}
		in.Attempts = append(in.Attempts, derive.Attempt{ID: int64(i + 1), Record: record, Artifacts: artifacts})
	}
	return in
}

// Run derives the Input of some folders.
func Run(t testing.TB, attempts ...fixture.Files) derive.Output {
	t.Helper()
	return derive.Run(Input(t, attempts...))
}

func read(t testing.TB, files fixture.Files) *folder.Contents {
	t.Helper()
	memory := fstest.MapFS{}
	for path, content := range files {
		memory[path] = &fstest.MapFile{Data: fixture.Bytes(content)}
	}
	sources := folder.FindIn(memory, "run")
	if len(sources) != 1 {
		t.Fatalf("the files hold %d attempts, want one", len(sources))
	}
	contents, err := sources[0].Read()
	if err != nil {
		t.Fatal(err)
	}
	return contents
}
