package folder

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/decode/loadclient"
	"github.com/inferencex/ixw/internal/domain/limits"
)

// A Source is something that holds one attempt.
type Source struct {
	// Recorded is true when it has a run.json.
	Recorded bool
	// Named is true when the user gave this very path, and so expects results in it.
	Named bool

	root           *place // the folder or zip that was searched; nil for a named file
	labels         loadclient.Labels
	isClients      bool // the place is a tree of load clients' files
	place          place
	allowance      Allowance
	entries        []entry  // of a place that has no run.json
	isArtifact     bool     // the place is one artifact, not a folder of them
	holdsArtifacts bool     // it has folders or zips with the names of results
	only           string   // read just this file of the place
	skip           []string // entries that hold runs of their own, sorted
	err            error
}

// Label returns the source's path, for messages.
func (s Source) Label() string {
	if s.only != "" {
		return filepath.Join(s.place.label, s.only)
	}
	return s.place.label
}

// Unreadable reports whether Read is already known to fail.
func (s Source) Unreadable() bool { return s.err != nil }

// Find returns the attempts at a path. A path that cannot be read gives one source that fails to Read.
func Find(path string) []Source {
	absolute, err := filepath.Abs(path)
	var info fs.FileInfo
	if err == nil {
		info, err = os.Stat(absolute)
	}
	if err != nil {
		return []Source{{place: place{label: path}, err: withoutPath(err)}}
	}
	target, dir := newEntry(filepath.Base(absolute), info.IsDir()), filepath.Dir(absolute)
	parent := rootOf(os.DirFS(dir), decode.UsualName(filepath.Base(dir)), filepath.Dir(path))
	switch {
	case target.isDir:
		return Usual.search(rootOf(os.DirFS(absolute), target.usual, path))
	case info.Mode().IsRegular() && (target.isZip || diskFile(absolute).startsLikeZip()):
		return Usual.search(Usual.zipPlace(target.usual, path, diskFile(absolute), info.Size()))
	case target.usual == decode.RunFile:
		return Usual.search(parent)
	}
	return []Source{{Named: true, place: parent, allowance: Usual, only: target.name}}
}

// FindIn is Find for a whole file system.
func FindIn(fsys fs.FS, label string) []Source { return Usual.search(rootOf(fsys, label, label)) }

func (a Allowance) search(root place) []Source {
	sources := find(root, root.visit, nil)
	if len(sources) == 0 {
		return []Source{{root: &root, place: root, allowance: a, err: ErrNoResults}}
	}
	for i := range sources {
		sources[i].Named, sources[i].allowance = len(sources) == 1, a
		sources[i].root = &root
	}
	return sources
}

// find returns the sources in a place. open is its visit, but from a parent that is open already.
// above has the folders on the way there.
func find(p place, open func(func(fs.FS) error) error, above []fs.FileInfo) (sources []Source) {
	if err := limits.FolderDepth.Check(len(above)); err != nil {
		return []Source{{place: p, err: fmt.Errorf("not searched: %w", err)}}
	}
	err := open(func(fsys fs.FS) error {
		info, err := fs.Stat(fsys, ".")
		if err != nil || slices.ContainsFunc(above, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
			return withoutPath(err) // A link that leads back holds nothing new.
		}
		entries, err := list(fsys)
		if err == nil {
			sources = sourcesAmong(entries, p, func(e entry) []Source {
				return find(p.child(e), func(use func(fs.FS) error) error { return e.enter(fsys, use) }, append(above, info))
			})
		}
		return err
	})
	if err != nil {
		return []Source{{place: p, err: fmt.Errorf("cannot be read: %w", err)}}
	}
	return sources
}

// sourcesAmong tells a run folder from a folder of runs. A run.json settles it. Without
// one, a place is a run if it directly holds result files or known artifacts.
func sourcesAmong(entries []entry, p place, findIn func(entry) []Source) []Source {
	switch {
	case hasFile(entries, decode.RunFile):
		return []Source{{Recorded: true, place: p}}
	case hasFile(entries, decode.EvalMetaFile):
		return []Source{{place: p, entries: entries, isArtifact: true}}
	}

	self, isRun := Source{place: p, entries: entries, isArtifact: decode.Classify(p.name) == decode.Results}, false
	var recorded, unrecorded []Source
	for _, e := range entries {
		self.isArtifact = self.isArtifact && !e.isContainer() && !decode.IsReserved(e.usual)
		if !e.isContainer() {
			isRun = isRun || decode.IsJSON(e.usual)
			continue
		}
		class, inner := decode.Classify(e.usual), findIn(e)
		isEval := len(inner) == 1 && inner[0].place.label == p.child(e).label && hasFile(inner[0].entries, decode.EvalMetaFile)
		switch {
		case isRunsFolder(e, inner):
			recorded, self.skip = append(recorded, inner...), append(self.skip, e.name)
		case class == decode.Side:
		case class != decode.Unknown, e.usual == decode.ReuseBundle, isEval:
			isRun, self.holdsArtifacts = true, true
		default:
			unrecorded = append(unrecorded, inner...)
		}
	}
	if len(recorded) > 0 { // In a folder of runs, nothing that may be a run is passed over.
		recorded = append(recorded, unrecorded...)
		for _, e := range entries {
			if e.isContainer() && decode.Classify(e.usual) == decode.Unknown {
				self.skip = append(self.skip, e.name)
			}
		}
		slices.Sort(self.skip)
	} else if !isRun {
		return unrecorded
	}
	if isRun {
		return append(recorded, self)
	}
	return recorded
}

func hasFile(entries []entry, name string) bool {
	return slices.ContainsFunc(entries, func(e entry) bool { return e.isFile(name) })
}

// isRunsFolder reports whether an entry is or holds runs, whatever its name
// suggests: "agentic_july" is as likely a user's folder as an artifact.
func isRunsFolder(e entry, inner []Source) bool {
	if slices.ContainsFunc(inner, func(s Source) bool { return s.Recorded }) {
		return true
	}
	// An artifact's zip may have a top folder, which has the artifact's name.
	hasNamesake := func(s Source) bool {
		return slices.ContainsFunc(s.entries, func(other entry) bool { return other.name == e.name })
	}
	return e.isDir && e.usual != decode.ReuseBundle && decode.Classify(e.usual) != decode.Unknown &&
		slices.ContainsFunc(inner, func(s Source) bool { return s.holdsArtifacts }) && !slices.ContainsFunc(inner, hasNamesake)
}
