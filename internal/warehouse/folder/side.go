package folder

import (
	"io"
	"io/fs"
	"slices"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/decode/sidefile"
)

// A SideVisitor is given an artifact's files while they are open, or else why they cannot be.
type SideVisitor func(artifact string, files fs.FS, err error)

// EachSideArtifact visits the source's artifacts that can hold logs, samples or GPU metrics, bundled ones first.
func (s Source) EachSideArtifact(visit SideVisitor) {
	if s.err == nil && s.only == "" && !s.isClients {
		visitSide(s.place, !s.isArtifact, s.skip, visit)
	}
}

// EachSideArtifactIn is the same for one artifact's zip, which may be a bundle.
func EachSideArtifactIn(name string, zip io.ReaderAt, size int64, visit SideVisitor) {
	visitSide(place{name: name, visit: func(use func(fs.FS) error) error { return openZip(zip, size, use) }}, name == decode.ReuseBundle, nil, visit)
}

func visitSide(p place, holdsArtifacts bool, skip []string, visit SideVisitor) {
	err := p.visit(func(fsys fs.FS) error {
		if !holdsArtifacts {
			visit(printable(p.name), fsys, nil)
			return nil
		}
		entries, err := list(fsys)
		open := rootOf(fsys, p.name, p.label)
		for _, e := range entries {
			if e.isContainer() && e.stem() == decode.ReuseBundle && p.name != decode.ReuseBundle {
				visitSide(open.child(e), true, nil, visit)
			}
		}
		for _, e := range entries {
			if kind, _ := sidefile.KindOf(e.stem()); kind != "" && e.isContainer() && !slices.Contains(skip, e.name) {
				visitSide(open.child(e), false, nil, visit)
			}
		}
		return err
	})
	if err != nil {
		visit(printable(p.name), nil, err)
	}
}
