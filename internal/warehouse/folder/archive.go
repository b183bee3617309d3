package folder

import (
	"io"
	"io/fs"
	"slices"
	"sync"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain/limits"
)

// An Allowance is how much one attempt may bring.
type Allowance struct {
	Results  limits.Limit // the files that are kept
	Unpacked limits.Limit // those, the files that are read and dropped, and zips in the zip
}

// The allowances of operators, and of anyone who can reach the server.
var (
	Usual     = Allowance{limits.Run, limits.Unpacked}
	Anonymous = Allowance{limits.AnonymousRun, limits.AnonymousUnpacked}
)

// ReadArtifact reads one artifact's zip as if it lay in a run folder. taken is the
// bytes of results that the run has already. An error means that it would have too many.
func (a Allowance) ReadArtifact(name string, zip io.ReaderAt, size, taken int64) (*Contents, error) {
	c := &Contents{most: a.Results, size: taken}
	if err := a.zipPlace(name, name, zip, size).visit(func(fsys fs.FS) error { return c.readContainer(name, fsys) }); err != nil {
		c.add(name, decode.Unreadable("", err))
	}
	return c, c.err
}

// ReadArtifact is Usual.ReadArtifact for a caller that can do with part of a large artifact.
func ReadArtifact(name string, zip io.ReaderAt, size int64) *Contents {
	c, _ := Usual.ReadArtifact(name, zip, size, 0)
	return c
}

// FindInZip is Find for a zip that is not a file.
func (a Allowance) FindInZip(label string, zip io.ReaderAt, size int64) []Source {
	return a.search(a.zipPlace(label, label, zip, size))
}

// zipPlace reads the zip's list of files once, however many runs are in it. Each visit has the allowance anew.
func (a Allowance) zipPlace(name, label string, zip io.ReaderAt, size int64) place {
	open := sync.OnceValues(func() (archive, error) {
		return openArchive(zip, size, archive{spent: &spending{mostUnpacked: a.Unpacked}})
	})
	return place{name: name, label: label, visit: func(use func(fs.FS) error) error {
		files, err := open()
		if err != nil {
			return err
		}
		files.spent = new(*files.spent)
		return use(files)
	}}
}

func openZip(zip io.ReaderAt, size int64, use func(fs.FS) error) error {
	return Usual.zipPlace("", "", zip, size).visit(use)
}

// readContainer reads an artifact, or a bundle of them.
func (c *Contents) readContainer(name string, fsys fs.FS) error {
	if name != decode.ReuseBundle {
		c.readArtifact(name, fsys)
		return nil
	}
	entries, err := list(fsys)
	if len(entries) == 1 && entries[0].isDir && entries[0].usual == name { // a zip's top folder
		fsys = subfolder{fsys, entries[0].name}
		entries, err = list(fsys)
	}
	c.readArtifacts(fsys, slices.DeleteFunc(entries, func(e entry) bool { return e.usual == decode.ReuseBundle || decode.IsReserved(e.usual) }))
	return err
}
