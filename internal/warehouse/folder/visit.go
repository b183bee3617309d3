package folder

import (
	"io/fs"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
)

// Visit opens the source's folder or zip for the time of use.
func (s Source) Visit(use func(fs.FS) error) error { return s.place.visit(use) }

// State returns a run folder's state.json alone. It has no files where there is none, or where Read reports it as lost.
func (s Source) State() domain.Artifact {
	state := domain.Artifact{Name: decode.StateFile}
	if s.Recorded {
		_ = s.Visit(func(fsys fs.FS) error {
			data, err := readFile(fsys, decode.StateFile, limits.File.Max)
			if err == nil {
				state.Files = append(state.Files, domain.NewFile("", data))
			}
			return err
		})
	}
	return state
}
