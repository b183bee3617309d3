package domain

import (
	"crypto/sha256"
	"slices"
	"time"
)

// An Artifact is a named set of files from one attempt: the input that
// everything else is derived from. Only files that bear on results are in it.
type Artifact struct {
	Name  string
	Files []File // sorted by path
	// UploadedAt is zero unless the artifact came from GitHub.
	UploadedAt time.Time
}

// SameFiles reports whether both hold the same files.
func (a Artifact) SameFiles(o Artifact) bool {
	return slices.EqualFunc(a.Files, o.Files, func(x, y File) bool { return x.Path == y.Path && x.Hash == y.Hash })
}

// A File is one file of an artifact. A loose file is an artifact of its own, with an empty Path.
type File struct {
	Path string
	Data []byte
	Hash [sha256.Size]byte
}

// NewFile hashes data.
func NewFile(path string, data []byte) File { return File{path, data, sha256.Sum256(data)} }

// SizeOf returns the bytes of the artifacts' files.
func SizeOf(artifacts []Artifact) (bytes int) {
	for _, a := range artifacts {
		for _, file := range a.Files {
			bytes += len(file.Data)
		}
	}
	return bytes
}
