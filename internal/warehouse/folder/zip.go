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

	"github.com/inferencex/ixw/internal/domain/limits"
	"github.com/inferencex/ixw/internal/spool"
)

// spoolAbove is the size from which a zip in a zip is unpacked to disk.
const spoolAbove = 4 << 20

var (
	errLink      = errors.New("it is a link, and links in a zip are not followed")
	errEncrypted = errors.New("it is protected by a password")
	errMethod    = errors.New("it is compressed by another method than Deflate: unpack the zip first")
	errNotAZip   = errors.New("it is not a zip, or was cut short")
)

// An archive is a zip as a file system, within limits. Nothing of it is written
// under its own name and no link is followed, so no path can lead out of it.
type archive struct {
	files   *zip.Reader
	nesting int // 1 for the outermost
	spent   *spending
}

// spending is what one pass over a zip, and over those in it, has cost.
type spending struct {
	entries, unpacked int64
	mostUnpacked      limits.Limit
}

func (s *spending) unpack(bytes int64) error {
	if bytes < 0 || bytes > s.mostUnpacked.Max-s.unpacked {
		return s.mostUnpacked.Err()
	}
	s.unpacked += bytes
	return nil
}

// openArchive reads a zip's list of files. outer is the zip that it lies in, or one with a nesting of 0.
func openArchive(content io.ReaderAt, size int64, outer archive) (archive, error) {
	a := archive{nesting: outer.nesting + 1, spent: outer.spent}
	directory := &directoryReader{ReaderAt: content}
	var err error
	switch a.files, err = zip.NewReader(directory, size); {
	case errors.Is(err, zip.ErrFormat), errors.Is(err, io.ErrUnexpectedEOF):
		return a, errNotAZip
	case err != nil && !errors.Is(err, zip.ErrInsecurePath):
		return a, err
	}
	directory.done = true
	folders := map[string]bool{}
	for _, file := range a.files.File {
		file.Name = strings.ToValidUTF8(file.Name, "?") // Any other name could not be opened.
		if err := limits.Path.Check(len(file.Name)); err != nil {
			return a, err
		}
		file.Name = strings.ReplaceAll(file.Name, `\`, "/") // as PowerShell writes paths
		name := path.Clean("/" + file.Name)
		for dir := path.Dir(name); dir != "/" && !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
			a.spent.entries++
		}
		if isFolder := strings.HasSuffix(file.Name, "/"); isFolder && len(name) > 1 {
			folders[name] = true
		}
		if a.spent.entries++; a.spent.entries > limits.ZipEntries.Max {
			return a, limits.ZipEntries.Err()
		}
	}
	return a, nil
}

// A directoryReader stops archive/zip, which keeps a zip's whole list of files in memory.
type directoryReader struct {
	io.ReaderAt
	read int
	done bool
}

func (d *directoryReader) ReadAt(into []byte, offset int64) (int, error) {
	if !d.done {
		d.read += len(into)
		if err := limits.ZipDirectory.Check(d.read); err != nil {
			return 0, err
		}
	}
	return d.ReaderAt.ReadAt(into, offset)
}

// A packedFile is an open file of an archive. archive/zip fails a read past the size that it states.
type packedFile struct {
	fs.File
	in archive
}

func (a archive) Open(name string) (fs.File, error) {
	file, err := a.files.Open(name)
	if errors.Is(err, zip.ErrAlgorithm) {
		return nil, errMethod
	}
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && info.IsDir() {
		return file, nil
	}
	if err == nil {
		err = refusal(info)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return packedFile{file, a}, nil
}

func refusal(info fs.FileInfo) error {
	const encrypted = 1
	if header, _ := info.Sys().(*zip.FileHeader); header != nil && header.Flags&encrypted != 0 {
		return errEncrypted
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		return errLink
	}
	return nil
}

// enter unpacks a zip that lies in another, since a zip cannot be read from front to back.
func (f packedFile) enter(size int64, use func(fs.FS) error) error {
	if err := limits.ZipNesting.Check(f.in.nesting + 1); err != nil {
		return err
	}
	if err := f.in.spent.unpack(size); err != nil {
		return err
	}
	var content io.ReaderAt
	if size <= spoolAbove {
		data, err := readAll(f, size)
		if err != nil {
			return err
		}
		content = bytes.NewReader(data)
	} else {
		file, err := spool.New()
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		if _, err := io.Copy(file, f); err != nil {
			return fmt.Errorf("unpacking it to a temporary file: %w", withoutPath(err))
		}
		content = file
	}
	inner, err := openArchive(content, size, f.in)
	if err != nil {
		return err
	}
	return use(inner)
}
