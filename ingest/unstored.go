package ingest

import (
	"io"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/warehouse/local"
)

// Unstored is one attempt's files, read as an ingest would read them, to be judged without being stored.
type Unstored struct{ results *local.Results }

// ReadPath reads a result file, a run folder or a zip. Its errors are domain.ErrInvalid.
func ReadPath(path string) (*Unstored, error) { return asUnstored(local.ReadPath(path, nil)) }

// ReadBody reads a zip or JSON rows from an anonymous caller. What is wrong with them is a domain.ErrInvalid.
func ReadBody(from *io.SectionReader) (*Unstored, error) {
	return asUnstored(local.ReadBody(from, nil))
}

func asUnstored(results *local.Results, err error) (*Unstored, error) {
	if err != nil {
		return nil, err
	}
	return &Unstored{results: results}, nil
}

// Derive returns the run as it would be stored. Without a run.json it is of now, and has a local id.
func (u *Unstored) Derive(names *catalog.Catalog) (domain.Derived, error) {
	return u.results.Derive(names)
}

// Warnings tells of the files that were passed over.
func (u *Unstored) Warnings() []string { return u.results.Warnings() }

// Zip returns the files that bear on results, as a body for ReadBody. Logs and samples stay behind, and GPU readings go in brief.
func (u *Unstored) Zip() ([]byte, error) { return u.results.Zip() }
