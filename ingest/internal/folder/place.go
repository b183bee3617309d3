// Package folder finds and reads run folders, zips and single result files.
package folder

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
)

// maxFileSize is far above the largest merged results file, of a few megabytes.
const maxFileSize = 256 << 20

// A place is a folder or a zip, which may itself lie in a zip. It is opened anew for each visit.
type place struct {
	name  string // without ".zip"
	label string // the path, for messages
	visit func(func(fs.FS) error) error
}

func (p place) child(e entry) place {
	return place{name: e.stem(), label: path.Join(p.label, e.name), visit: func(use func(fs.FS) error) error {
		return p.visit(func(fsys fs.FS) error { return e.enter(fsys, use) })
	}}
}

// An entry is something in a place.
type entry struct {
	name  string
	isDir bool
}

func (e entry) isZip() bool       { return !e.isDir && strings.EqualFold(path.Ext(e.name), ".zip") }
func (e entry) isContainer() bool { return e.isDir || e.isZip() }

func (e entry) stem() string {
	if e.isZip() {
		return e.name[:len(e.name)-len(".zip")]
	}
	return e.name
}

// enter opens a folder or zip.
func (e entry) enter(fsys fs.FS, use func(fs.FS) error) error {
	if e.isDir {
		sub, err := fs.Sub(fsys, e.name)
		if err != nil {
			return err
		}
		return use(sub)
	}
	file, err := fsys.Open(e.name)
	if err != nil {
		return withoutPath(err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return withoutPath(err)
	}
	content, seekable := file.(io.ReaderAt)
	if !seekable { // a zip inside a zip
		data, err := readFile(fsys, e.name)
		if err != nil {
			return err
		}
		content = bytes.NewReader(data)
	}
	return openZip(content, info.Size(), use)
}

func openZip(content io.ReaderAt, size int64, use func(fs.FS) error) error {
	archive, err := zip.NewReader(content, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // As a file system, a zip keeps every path inside itself.
		return err
	}
	return use(archive)
}

// list returns a place's entries by name, following links and leaving out what archivers and editors add.
func list(fsys fs.FS) ([]entry, error) {
	found, err := fs.ReadDir(fsys, ".")
	var entries []entry
	for _, f := range found {
		if isLitter(f.Name()) {
			continue
		}
		e := entry{f.Name(), f.IsDir()}
		if f.Type()&fs.ModeSymlink != 0 {
			target, err := fs.Stat(fsys, f.Name())
			e.isDir = err == nil && target.IsDir()
		}
		entries = append(entries, e)
	}
	return entries, withoutPath(err)
}

func isLitter(name string) bool { return strings.HasPrefix(name, ".") || name == "__MACOSX" }

func readFile(fsys fs.FS, name string) ([]byte, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer func() { _ = file.Close() }()
	var content bytes.Buffer
	if info, err := file.Stat(); err == nil && info.Size() <= maxFileSize {
		content.Grow(int(max(info.Size(), 0)) + bytes.MinRead)
	}
	if _, err := content.ReadFrom(io.LimitReader(file, maxFileSize+1)); err != nil {
		return nil, withoutPath(err)
	}
	if content.Len() > maxFileSize {
		return nil, fmt.Errorf("the file is larger than the limit of %d MiB", maxFileSize>>20)
	}
	return content.Bytes(), nil
}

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
