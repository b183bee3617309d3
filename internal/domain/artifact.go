package domain

import "crypto/sha256"

// An Artifact is a named set of files from one attempt: the input that
// everything else is derived from. Only files that bear on results are in it.
type Artifact struct {
	Name  string
	Files []File // sorted by path
	// LentBy is the merge run that carried this artifact on its source's behalf, or 0.
	LentBy int64
}

// A File is one file of an artifact. A loose file is an artifact of its own, with an empty Path.
type File struct {
	Path string
	Data []byte
	Hash [sha256.Size]byte
}

// NewFile hashes data.
func NewFile(path string, data []byte) File { return File{path, data, sha256.Sum256(data)} }
