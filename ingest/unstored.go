package ingest

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/decode/sidefile"
	"github.com/inferencex/ixw/internal/derive"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/domain/limits"
	"github.com/inferencex/ixw/internal/warehouse"
	"github.com/inferencex/ixw/internal/warehouse/folder"
)

// Unstored is one attempt's files, read as an ingest would read them, to be judged without being stored.
type Unstored struct {
	contents  *folder.Contents
	gpuUse    map[string][]domain.GPUUse // by job
	anonymous bool
}

// ReadPath reads a result file, a run folder or a zip. Its errors are domain.ErrInvalid.
func ReadPath(path string) (*Unstored, error) { return readOne(path, folder.Find(path)) }

// ReadBody reads a zip or JSON rows from an anonymous caller. What is wrong with them is a domain.ErrInvalid.
func ReadBody(from *io.SectionReader) (*Unstored, error) {
	const label = "the body"
	body := make([]byte, from.Size())
	_, err := from.ReadAt(body, 0)
	if err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(body, []byte("PK")) {
		if body, err = zipOf([]domain.File{{Path: "rows.json", Data: body}}); err != nil {
			return nil, err
		}
	}
	u, err := readOne(label, folder.Anonymous.FindInZip(label, bytes.NewReader(body), int64(len(body))))
	if err == nil {
		u.anonymous = true
	}
	return u, err
}

func readOne(label string, sources []folder.Source) (*Unstored, error) {
	if len(sources) > 1 {
		return nil, domain.Invalidf("%s holds %d runs or attempts, and one is compared at a time: name one, such as %s", label, len(sources), sources[0].Label())
	}
	contents, err := sources[0].Read()
	if err != nil {
		return nil, domain.Invalidf("%s: %v", label, err)
	}
	gpuUse, err := sources[0].GPUUse()
	if err != nil {
		return nil, domain.Invalidf("%s: %v", label, err)
	}
	return &Unstored{contents: contents, gpuUse: gpuUse}, nil
}

// Derive returns the run as it would be stored. Without a run.json it is of now, and has a local id.
func (u *Unstored) Derive(names *catalog.Catalog) (d domain.Derived, err error) {
	record := warehouse.StandIn(localID(u.contents.Artifacts), 1, "", time.Now().UTC().Truncate(time.Second))
	if u.contents.Record != nil {
		if record, err = decode.Record(u.contents.Record, domain.DefaultRepo); err != nil {
			return d, domain.Invalidf("%s: %v", decode.RunFile, err)
		}
	}
	attempt := derive.Attempt{Record: record}
	if attempt.Artifacts, err = decode.ReadRun(u.contents.Artifacts); err != nil {
		return d, err
	}
	d = derive.Run(derive.Input{Attempts: []derive.Attempt{attempt}, Catalog: names}).Derived
	for _, p := range d.Points {
		p.GPUUse = u.gpuUse[sidefile.JobOf(p.Source)]
	}
	if !u.anonymous {
		return d, nil
	}
	values := 0
	for _, p := range d.Points {
		values += len(p.Metrics.Values)
	}
	return d, limits.ComparedValues.Check(values)
}

// Warnings tells of the files that were passed over.
func (u *Unstored) Warnings() []string { return u.contents.Warnings }

// Zip returns the files that bear on results, as a body for ReadBody. Logs and samples stay behind, and GPU readings go in brief.
func (u *Unstored) Zip() ([]byte, error) { return zipOf(u.files()) }

func (u *Unstored) files() (files []domain.File) {
	unreadableSuffix := decode.Unreadable("", errors.New("")).Path
	for _, a := range u.contents.Artifacts {
		for _, file := range a.Files {
			// What could not be read goes under its own name, with the cause as its content, and so is rejected again.
			inner, unreadable := strings.CutSuffix(file.Path, unreadableSuffix)
			name := path.Join(a.Name, inner)
			switch {
			case inner != "" || decode.IsJSON(name):
			case unreadable:
				name += ".zip"
			default:
				name += ".json"
			}
			files = append(files, domain.File{Path: name, Data: file.Data})
		}
	}
	for _, job := range slices.Sorted(maps.Keys(u.gpuUse)) {
		for i, use := range u.gpuUse[job] {
			files = append(files, domain.File{Path: fmt.Sprintf("gpu_metrics_%s/%d.csv", job, i), Data: sidefile.BriefReadings(use)})
		}
	}
	return files
}

func zipOf(files []domain.File) ([]byte, error) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, file := range files {
		entry, err := w.Create(file.Path)
		if err == nil {
			_, err = entry.Write(file.Data)
		}
		if err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return archive.Bytes(), err
}
