package folder

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain/limits"
)

var errNotRegular = errors.New("it is not a regular file")

// openRegular looks before it opens, since opening a pipe waits for its writer.
func openRegular(fsys fs.FS, name string) (fs.File, int64, error) {
	info, err := fs.Stat(fsys, name)
	if err != nil {
		return nil, 0, withoutPath(err)
	}
	if !info.Mode().IsRegular() {
		return nil, 0, errNotRegular
	}
	file, err := fsys.Open(name)
	return file, info.Size(), withoutPath(err)
}

// readFile refuses by the stated size, so that a file far past the limit is never unpacked.
func readFile(fsys fs.FS, name string, room int64) ([]byte, error) {
	file, size, err := openRegular(fsys, name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if size < 0 || size > limits.FileAsWritten.Max {
		return nil, limits.FileAsWritten.Err()
	}
	if packed, isPacked := file.(packedFile); isPacked {
		if err := packed.in.spent.unpack(size); err != nil {
			return nil, err
		}
	}
	return ReadResults(file, size, room)
}

// readNamed reads a file that the user has named, which may be a pipe.
func readNamed(fsys fs.FS, name string) ([]byte, error) {
	if info, err := fs.Stat(fsys, name); err != nil || info.Mode().IsRegular() {
		return readFile(fsys, name, limits.File.Max)
	}
	pipe, err := fsys.Open(name)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer func() { _ = pipe.Close() }()
	return ReadResults(pipe, 0, 0)
}

// RoomForRecords is the size up to which an attempt's next file is kept whole. Three quarters of its limit are left to rows.
func RoomForRecords(most limits.Limit, kept int64) int64 { return most.Max/4 - kept }

// ReadResults reads a result file of a size, or with 0 of any. One that is larger than room loses its request records.
func ReadResults(file io.Reader, size, room int64) ([]byte, error) {
	if 0 < size && size <= min(room, limits.File.Max) {
		return readAll(file, size)
	}
	data, err := readAll(decode.WithoutRequestRecords(io.LimitReader(file, limits.FileAsWritten.Max)), min(size, limits.File.Max+1))
	if int64(len(data)) < size { // The room of the records must not stay in use.
		data = bytes.Clone(data)
	}
	return data, err
}

func readAll(file io.Reader, expected int64) ([]byte, error) {
	content := bytes.NewBuffer(make([]byte, 0, expected+bytes.MinRead))
	if _, err := content.ReadFrom(io.LimitReader(file, limits.File.Max+1)); err != nil {
		return nil, withoutPath(err)
	}
	if err := limits.File.Check(content.Len()); err != nil {
		return nil, err
	}
	return content.Bytes(), nil
}

// A diskFile is opened for each read, so that nobody has to close it.
type diskFile string

func (path diskFile) ReadAt(into []byte, offset int64) (int, error) {
	file, err := os.Open(string(path))
	if err != nil {
		return 0, withoutPath(err)
	}
	defer func() { _ = file.Close() }()
	return file.ReadAt(into, offset)
}

// startsLikeZip finds the zips that have lost their ending, as GitHub's download links leave them.
func (path diskFile) startsLikeZip() bool {
	start := make([]byte, 4)
	_, err := path.ReadAt(start, 0)
	return err == nil && string(start) == "PK\x03\x04"
}
