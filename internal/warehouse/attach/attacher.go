package attach

import (
	"archive/tar"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"

	"github.com/inferencex/ixw/internal/decode/sidefile"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse/folder"
)

var (
	attachmentsInArtifact = limits.Limit{Max: 256, Of: "logs, samples, traces or GPU metrics files in an artifact"}
	unpackedLogs          = limits.Limit{Max: 8 << 30, Of: "a tar archive of logs, unpacked", InBytes: true}
)

// An Attacher stores the attachments of one attempt.
type Attacher struct {
	Attached
	store   *store.Store
	attempt int
	// PointIDs are the points of the job, where they came from a merged file.
	PointIDs []int64
	merged   *mergedResults
	files    int // of the present artifact
}

// NewAttacher returns the Attacher of an attempt.
func NewAttacher(s *store.Store, runID int64, attempt int) *Attacher {
	return &Attacher{Attached: Attached{RunID: runID}, store: s, attempt: attempt}
}

// HasAny reports whether an artifact has a file that an Attacher would store.
func HasAny(artifact string, files fs.FS) bool {
	kind, _ := sidefile.KindOf(artifact)
	return slices.ContainsFunc(regularFiles(files, func(string, error) {}), func(file string) bool {
		return sidefile.KindOfFile(kind, artifact, file) != "" || isTar(kind, artifact, file)
	})
}

// Visit stores the artifacts that each gives it. Bad files become warnings, so an error is the database's or ctx's.
func (a *Attacher) Visit(ctx context.Context, each func(folder.SideVisitor)) (err error) {
	each(func(artifact string, files fs.FS, unreadable error) {
		if kind, _ := sidefile.KindOf(artifact); unreadable != nil && kind != domain.EvalSamples { // An eval's loss is in the run's report.
			a.Warn(artifact, unreadable)
		} else if unreadable == nil && err == nil {
			err = a.saveArtifact(ctx, artifact, files)
		}
	})
	return err
}

// Warn notes what was not stored.
func (a *Attacher) Warn(place string, cause error) {
	a.Warnings = append(a.Warnings, fmt.Sprintf("%q was not stored: %v", place, cause))
}

// regularFiles leaves out links, since a log is served to anyone and a link can lead anywhere.
func regularFiles(files fs.FS, unreadable func(string, error)) (names []string) {
	_ = fs.WalkDir(files, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil {
			unreadable(name, err)
		} else if d.Type().IsRegular() && !strings.HasPrefix(d.Name(), ".") {
			names = append(names, name)
		}
		return nil
	})
	return names
}

func isTar(kind domain.AttachmentKind, artifact, name string) bool {
	return kind == domain.ServerLog && !strings.HasPrefix(artifact, sidefile.TracesPrefix) && (strings.HasSuffix(name, ".tar.gz") || strings.HasSuffix(name, ".tgz"))
}

func (a *Attacher) saveArtifact(ctx context.Context, artifact string, files fs.FS) error {
	kind, job := sidefile.KindOf(artifact)
	kind = cmp.Or(kind, domain.EvalSamples) // An eval's folder that was given by itself can have any name.
	names := regularFiles(files, func(name string, err error) { a.Warn(path.Join(artifact, name), err) })
	a.files = 0
	for _, name := range names {
		file := domain.Attachment{RunID: a.RunID, Attempt: a.attempt, Artifact: artifact, Path: name, Job: job, ResultIDs: a.PointIDs}
		file.Kind = sidefile.KindOfFile(kind, artifact, name)
		save := a.saveFile
		switch {
		case isTar(kind, artifact, name):
			save = a.saveTar
		case file.Kind == "":
			continue
		case kind == domain.EvalSamples:
			if err := a.findEval(ctx, &file, names); err != nil {
				return err
			}
		}
		content, err := files.Open(name)
		if err != nil {
			a.Warn(path.Join(artifact, name), err)
			continue
		}
		err = save(ctx, file, content)
		_ = content.Close() // A failed read has been reported.
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *Attacher) findEval(ctx context.Context, samples *domain.Attachment, names []string) (err error) {
	task, resultFile := sidefile.EvalOfSamples(samples.Path, names)
	samples.Task, samples.Job = task, path.Join(samples.Artifact, resultFile)
	if a.merged == nil {
		a.merged, err = loadMergedResults(ctx, a.store, a.RunID)
	}
	if err == nil {
		samples.ResultIDs = a.merged.evals[jobEval{samples.Job, task}]
	}
	return err
}

func (a *Attacher) saveFile(ctx context.Context, file domain.Attachment, content io.Reader) (err error) {
	var saved Saved
	switch a.files++; {
	case int64(a.files) > attachmentsInArtifact.Max+1: // said already
	case int64(a.files) > attachmentsInArtifact.Max:
		err = attachmentsInArtifact.Err()
	case !fs.ValidPath(file.Path) || !utf8.ValidString(file.Path) || strings.ContainsFunc(file.Path, unicode.IsControl):
		err = domain.Invalidf("its name is not a plain, relative path")
	default:
		saved, err = Save(ctx, a.store, file, content)
	}
	if saved.Changed {
		a.Stored++
	}
	if saved.Flaw != "" {
		a.Warnings = append(a.Warnings, fmt.Sprintf("%q %s", file.Artifact+"/"+file.Path, saved.Flaw))
	}
	if errors.Is(err, domain.ErrInvalid) {
		a.Warn(file.Artifact+"/"+file.Path, err)
		return nil
	}
	return err
}

// saveTar stores the logs and traces of a multi-node job, each under its path in the archive.
func (a *Attacher) saveTar(ctx context.Context, archive domain.Attachment, content io.Reader) error {
	unzipped, err := gzip.NewReader(content)
	if err != nil {
		a.Warn(archive.Artifact+"/"+archive.Path, err)
		return nil
	}
	bounded := &io.LimitedReader{R: unzipped, N: unpackedLogs.Max}
	for entries := tar.NewReader(bounded); ctx.Err() == nil; {
		entry, err := entries.Next()
		switch {
		case bounded.N == 0:
			err = unpackedLogs.Err()
		case errors.Is(err, io.EOF):
			return nil
		}
		if err != nil {
			a.Warn("the rest of "+archive.Artifact+"/"+archive.Path, err)
			return nil
		}
		file := archive
		inArchive := strings.TrimPrefix(path.Clean("/"+entry.Name), "/")
		file.Path = path.Join(sidefile.FolderOfArchive(archive.Path), inArchive)
		file.Kind = sidefile.KindOfFile(domain.ServerLog, file.Artifact, file.Path)
		if entry.Typeflag == tar.TypeReg && file.Kind != "" {
			if err := a.saveFile(ctx, file, entries); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}
