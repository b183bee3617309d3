package folder

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/inferencex/ixw/internal/decode"
)

// maxDepth ends the search for runs in a tree whose links form a loop.
const maxDepth = 8

// A Source is something that holds one attempt.
type Source struct {
	// Recorded is true when it has a run.json.
	Recorded bool
	// Named is true when the user gave this very path, and so expects results in it.
	Named bool

	place          place
	isArtifact     bool     // the place is one artifact, not a folder of them
	holdsArtifacts bool     // it has folders or zips with the names of results
	only           string   // read just this file of the place
	skip           []string // entries that hold runs of their own
	err            error
}

// Label returns the source's path, for messages.
func (s Source) Label() string {
	if s.only != "" {
		return filepath.Join(s.place.label, s.only)
	}
	return s.place.label
}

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
	target := entry{filepath.Base(absolute), info.IsDir()}
	parent := rootOf(os.DirFS(filepath.Dir(absolute)), filepath.Base(filepath.Dir(absolute)), filepath.Dir(path))
	switch {
	case target.isDir:
		return search(rootOf(os.DirFS(absolute), target.name, path))
	case target.isZip():
		return search(parent.child(target))
	case target.name == decode.RunFile:
		return search(parent)
	}
	return []Source{{Named: true, place: parent, only: target.name}}
}

// FindIn is Find for a whole file system.
func FindIn(fsys fs.FS, label string) []Source { return search(rootOf(fsys, label, label)) }

func rootOf(fsys fs.FS, name, label string) place {
	return place{name: name, label: label, visit: func(use func(fs.FS) error) error { return use(fsys) }}
}

func search(root place) []Source {
	sources := find(root, 0)
	if len(sources) == 0 {
		return []Source{{place: root, err: ErrNoResults}}
	}
	if len(sources) == 1 {
		sources[0].Named = true
	}
	return sources
}

// find tells a run folder from a folder of runs. A run.json settles it. Without
// one, a place is a run if it directly holds result files or known artifacts.
func find(p place, depth int) []Source {
	if depth > maxDepth {
		return []Source{{place: p, err: fmt.Errorf("not searched: it lies more than %d folders deep", maxDepth)}}
	}
	var entries []entry
	if err := p.visit(func(fsys fs.FS) (err error) { entries, err = list(fsys); return err }); err != nil {
		return []Source{{place: p, err: fmt.Errorf("cannot be read: %w", err)}}
	}
	switch {
	case slices.Contains(entries, entry{name: decode.RunFile}):
		return []Source{{Recorded: true, place: p}}
	case slices.Contains(entries, entry{name: decode.EvalMetaFile}):
		return []Source{{place: p, isArtifact: true}}
	}

	self, isRun := Source{place: p, isArtifact: decode.Classify(p.name) == decode.Results}, false
	var recorded, unrecorded []Source
	for _, e := range entries {
		self.isArtifact = self.isArtifact && !e.isContainer() && !decode.IsReserved(e.name)
		class := decode.Classify(e.stem())
		if !e.isContainer() {
			isRun = isRun || decode.IsJSON(e.name)
			continue
		}
		inner := find(p.child(e), depth+1)
		switch {
		case isRunsFolder(e, inner):
			recorded, self.skip = append(recorded, inner...), append(self.skip, e.name)
		case class == decode.Side:
		case class != decode.Unknown, e.stem() == decode.ReuseBundle, holds(p.child(e), decode.EvalMetaFile):
			isRun, self.holdsArtifacts = true, true
		default:
			unrecorded = append(unrecorded, inner...)
		}
	}
	if len(recorded) > 0 { // In a folder of runs, nothing that may be a run is passed over.
		recorded = append(recorded, unrecorded...)
		for _, e := range entries {
			if e.isContainer() && decode.Classify(e.stem()) == decode.Unknown {
				self.skip = append(self.skip, e.name)
			}
		}
	} else if !isRun {
		return unrecorded
	}
	if isRun {
		return append(recorded, self)
	}
	return recorded
}

// isRunsFolder reports whether an entry is or holds runs, whatever its name
// suggests: "agentic_july" is as likely a user's folder as an artifact.
func isRunsFolder(e entry, inner []Source) bool {
	if slices.ContainsFunc(inner, func(s Source) bool { return s.Recorded }) {
		return true
	}
	// An artifact's zip may have a top folder, which has the artifact's name.
	return e.isDir && e.name != decode.ReuseBundle && decode.Classify(e.name) != decode.Unknown &&
		slices.ContainsFunc(inner, func(s Source) bool { return s.holdsArtifacts }) && !slices.ContainsFunc(inner, func(s Source) bool { return holds(s.place, e.name) })
}

func holds(p place, file string) bool {
	return p.visit(func(fsys fs.FS) error { _, err := fs.Stat(fsys, file); return err }) == nil
}

// Unreadable reports whether Read is already known to fail.
func (s Source) Unreadable() bool { return s.err != nil }
