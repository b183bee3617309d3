package ingest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/decode/runstate"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/warehouse/folder"
)

// writeRunFolder writes one attempt, and reads it back as an ingest will. An artifact
// that would not arrive as it is stored, for its name or its loss, is enclosed in the state.
func writeRunFolder(root *os.Root, name string, record domain.Record, stored []domain.Artifact, state *runstate.State) error {
	state.UploadedAt, state.Enclosed = map[string]time.Time{}, map[string]map[string][]byte{}
	plain := []domain.Artifact{{Name: decode.RunFile, Files: []domain.File{domain.NewFile("", runJSON(record, stored))}}}
	for _, a := range stored {
		switch {
		case a.Name == decode.RunFile || a.Name == decode.StateFile:
			continue
		case hasPlainNames(a):
			plain = append(plain, a)
		default:
			enclose(state, a)
		}
		if !a.UploadedAt.IsZero() {
			state.UploadedAt[a.Name] = a.UploadedAt.UTC()
		}
	}
	for {
		altered, err := writeAndCheck(root, name, plain)
		if err != nil {
			return err
		}
		if len(altered) == 0 {
			return writeState(root, name, state)
		}
		for _, a := range altered {
			enclose(state, a)
		}
		plain = slices.DeleteFunc(plain, func(a domain.Artifact) bool { return state.Enclosed[a.Name] != nil })
		if err := root.RemoveAll(name); err != nil {
			return err
		}
	}
}

// hasPlainNames reports whether any file system can hold the artifact in its own place.
func hasPlainNames(a domain.Artifact) bool {
	return !strings.Contains(a.Name, "/") && !slices.ContainsFunc(a.Files, func(f domain.File) bool {
		return !isPlainPath(strings.TrimSuffix(a.Name+"/"+f.Path, "/")) || f.Path == "" && len(a.Files) > 1
	})
}

func isPlainPath(name string) bool {
	const longestName = 255
	return fs.ValidPath(name) && !slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return len(part) > longestName || part[0] == '.' })
}

func enclose(state *runstate.State, a domain.Artifact) {
	state.Enclosed[a.Name] = map[string][]byte{}
	for _, f := range a.Files {
		state.Enclosed[a.Name][f.Path] = f.Data
	}
}

// writeAndCheck returns the artifacts that read back otherwise.
func writeAndCheck(root *os.Root, name string, artifacts []domain.Artifact) (altered []domain.Artifact, err error) {
	for _, a := range artifacts {
		for _, f := range a.Files {
			file := path.Join(name, a.Name, f.Path)
			if err := errors.Join(root.MkdirAll(path.Dir(file), 0o777), root.WriteFile(file, f.Data, 0o666)); err != nil {
				return nil, err
			}
		}
	}
	read, err := folder.Find(filepath.Join(root.Name(), name))[0].Read()
	if err != nil {
		return nil, err
	}
	arrived := map[string]domain.Artifact{}
	for _, a := range read.Artifacts {
		arrived[a.Name] = a
	}
	return slices.DeleteFunc(slices.Clone(artifacts), func(a domain.Artifact) bool {
		back, found := arrived[a.Name]
		return a.Name == decode.RunFile || found && back.SameFiles(a)
	}), nil
}

func writeState(root *os.Root, name string, state *runstate.State) error {
	data, err := json.MarshalIndent(state, "", "  ")
	if err != nil {
		return err
	}
	back := decode.Read(domain.Artifact{Name: decode.StateFile, Files: []domain.File{domain.NewFile("", data)}})
	if back.State == nil {
		return fmt.Errorf("its %s could not be read back: %v", decode.StateFile, back.Problems)
	}
	return root.WriteFile(path.Join(name, decode.StateFile), append(data, '\n'), 0o666)
}

// runJSON returns GitHub's own file if the record is what that says, and else makes one.
func runJSON(r domain.Record, stored []domain.Artifact) []byte {
	for _, a := range stored {
		if a.Name == decode.RunFile && len(a.Files) == 1 {
			if said, err := decode.Record(a.Files[0].Data, ""); err == nil && runstate.RemarksOn(r).Apply(said) == r {
				return a.Files[0].Data
			}
		}
	}
	return decode.RecordJSON(r)
}
