// Package folder finds and reads run folders, zips and single result files.
package folder

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/inferencex/ixw/internal/decode"
)

// A place is a folder or a zip, which may itself lie in a zip. It is opened anew for each visit.
type place struct {
	name  string // without ".zip"
	label string // the path, for messages
	visit func(func(fs.FS) error) error
}

func rootOf(fsys fs.FS, name, label string) place {
	return place{name: name, label: label, visit: func(use func(fs.FS) error) error { return use(fsys) }}
}

func (p place) child(e entry) place {
	return place{name: e.stem(), label: path.Join(p.label, e.name), visit: func(use func(fs.FS) error) error {
		return p.visit(func(fsys fs.FS) error { return e.enter(fsys, use) })
	}}
}

// An entry is something in a place.
type entry struct {
	name         string // as it is written
	usual        string // as the producer would write it, without ".zip"
	isDir, isZip bool
}

func newEntry(name string, isDir bool) entry {
	e := entry{name: name, isDir: isDir, isZip: !isDir && strings.EqualFold(path.Ext(strings.TrimSpace(name)), ".zip")}
	if e.isZip {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	e.usual = decode.UsualName(name)
	return e
}

func (e entry) stem() string            { return e.usual }
func (e entry) isContainer() bool       { return e.isDir || e.isZip }
func (e entry) isFile(name string) bool { return !e.isContainer() && e.usual == name }
func (e entry) isConfigs() bool         { return e.isDir && e.usual == decode.ConfigsFolder }

// enter opens a folder or zip.
func (e entry) enter(fsys fs.FS, use func(fs.FS) error) error {
	if e.isDir {
		return use(subfolder{fsys, e.name})
	}
	file, size, err := openRegular(fsys, e.name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	switch file := file.(type) {
	case packedFile:
		return file.enter(size, use)
	case io.ReaderAt:
		return openZip(file, size, use)
	}
	return errors.New("a zip cannot be read from here")
}

// A subfolder is fs.Sub with a Stat that opens nothing.
type subfolder struct {
	parent fs.FS
	name   string
}

func (s subfolder) Open(name string) (fs.File, error) { return s.parent.Open(path.Join(s.name, name)) }

func (s subfolder) Stat(name string) (fs.FileInfo, error) {
	return fs.Stat(s.parent, path.Join(s.name, name))
}

// list returns a place's entries by name, following links on disk and leaving out what archivers and editors add.
func list(fsys fs.FS) ([]entry, error) {
	found, err := fs.ReadDir(fsys, ".")
	var entries []entry
	for _, f := range found {
		if isLitter(f.Name()) {
			continue
		}
		e := newEntry(f.Name(), f.IsDir())
		if f.Type()&fs.ModeSymlink != 0 {
			if target, err := fs.Stat(fsys, e.name); err == nil {
				e = newEntry(e.name, target.IsDir())
			} else if !e.isZip && !decode.IsJSON(e.usual) { // As a folder, a lost artifact is reported.
				e.isDir = decode.Classify(e.usual) != decode.Unknown || e.usual == decode.ConfigsFolder || e.usual == decode.ReuseBundle
			}
		}
		entries = append(entries, e)
	}
	return entries, withoutPath(err)
}

func isLitter(name string) bool { return strings.HasPrefix(name, ".") || name == "__MACOSX" }

// withoutPath drops a path that is relative to something the user never named.
func withoutPath(err error) error {
	if pathErr, found := errors.AsType[*fs.PathError](err); found {
		return pathErr.Err
	}
	return err
}

// printable makes a file name safe to store and to show.
func printable(name string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || r == 0x7f {
			return '?'
		}
		return r
	}, strings.ToValidUTF8(name, "?"))
}
