package folder

import (
	"io"
	"io/fs"
	"slices"

	"github.com/inferencex/ixw/internal/decode"
)

// ReadArtifact reads one artifact's zip as if it lay in a run folder.
func ReadArtifact(name string, zip io.ReaderAt, size int64) *Contents {
	c := &Contents{}
	if err := openZip(zip, size, func(fsys fs.FS) error { return c.readContainer(name, fsys) }); err != nil {
		c.add(name, decode.Unreadable("", err))
	}
	return c
}

// FindInZip is Find for a zip that is not a file.
func FindInZip(label string, zip io.ReaderAt, size int64) []Source {
	return search(place{name: label, label: label, visit: func(use func(fs.FS) error) error { return openZip(zip, size, use) }})
}

// readContainer reads an artifact, or a bundle of them.
func (c *Contents) readContainer(name string, fsys fs.FS) error {
	if name != decode.ReuseBundle {
		c.readArtifact(name, fsys)
		return nil
	}
	entries, err := list(fsys)
	c.readArtifacts(fsys, slices.DeleteFunc(entries, func(e entry) bool { return e.stem() == decode.ReuseBundle || decode.IsReserved(e.name) }))
	return err
}
