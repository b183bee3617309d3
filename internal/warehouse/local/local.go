// Package local reads results that are to be judged and not stored.
package local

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
	"github.com/inferencex/ixw/internal/decode/loadclient"
	"github.com/inferencex/ixw/internal/decode/sidefile"
	"github.com/inferencex/ixw/internal/derive"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/domain/limits"
	"github.com/inferencex/ixw/internal/warehouse"
	"github.com/inferencex/ixw/internal/warehouse/folder"
)

// Results are one attempt's files, read as an ingest would read them.
type Results struct {
	source    folder.Source
	contents  *folder.Contents
	gpuUse    map[string][]domain.GPUUse   // by job
	launches  map[string][]*domain.JobFile // by job
	anonymous bool
}

// ReadPath reads a result file, a run folder or a zip. Its errors are domain.ErrInvalid.
func ReadPath(path string, labels loadclient.Labels) (*Results, error) {
	r, err := readOne(path, folder.Labelled(folder.Find(path), labels))
	if err == nil {
		r.launches = r.source.Launches()
	}
	return r, err
}

// ReadBody reads a zip or JSON rows from an anonymous caller. What is wrong with them is a domain.ErrInvalid.
func ReadBody(from *io.SectionReader, labels loadclient.Labels) (*Results, error) {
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
	sources := folder.Anonymous.FindInZip(label, bytes.NewReader(body), int64(len(body)))
	r, err := readOne(label, folder.Labelled(sources, labels))
	if err == nil {
		r.anonymous = true
	}
	return r, err
}

func readOne(label string, sources []folder.Source) (*Results, error) {
	if len(sources) > 1 {
		if whole, found := folder.AsClientOutput(sources); found { // It then says which flags it needs.
			return readOne(label, []folder.Source{whole})
		}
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
	return &Results{source: sources[0], contents: contents, gpuUse: gpuUse}, nil
}

// Derive returns the run as it would be stored. Without a run.json it is of now, and has a local id.
func (r *Results) Derive(names *catalog.Catalog) (d domain.Derived, err error) {
	record := warehouse.StandIn(r.contents.LocalID(), 1, "", time.Now().UTC().Truncate(time.Second))
	if r.contents.Record != nil {
		if record, err = decode.Record(r.contents.Record, domain.DefaultRepo); err != nil {
			return d, domain.Invalidf("%s: %v", decode.RunFile, err)
		}
	}
	attempt := derive.Attempt{Record: record}
	if attempt.Artifacts, err = decode.ReadRun(r.contents.Artifacts); err != nil {
		return d, err
	}
	if err := decode.CheckLabels(attempt.Artifacts); err != nil {
		return d, err
	}
	d = derive.Run(derive.Input{Attempts: []derive.Attempt{attempt}, Catalog: names}).Derived
	for _, p := range d.Points {
		job := sidefile.JobOf(p.Source)
		p.GPUUse, p.Files = r.gpuUse[job], r.launches[job]
	}
	if !r.anonymous {
		return d, nil
	}
	values := 0
	for _, p := range d.Points {
		values += len(p.Metrics.Values)
	}
	return d, limits.ComparedValues.Check(values)
}

// Warnings tells of the files that were passed over.
func (r *Results) Warnings() []string { return r.contents.Warnings }

// Zip returns the files that bear on results, as a body for ReadBody. Logs and samples stay behind, and GPU readings go in brief.
func (r *Results) Zip() ([]byte, error) { return zipOf(r.files()) }

func (r *Results) files() (files []domain.File) {
	unreadableSuffix := decode.Unreadable("", errors.New("")).Path
	for _, a := range r.contents.Artifacts {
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
	for _, job := range slices.Sorted(maps.Keys(r.gpuUse)) {
		for i, use := range r.gpuUse[job] {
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
