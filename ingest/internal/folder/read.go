package folder

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
)

// ErrNoResults means that a path holds nothing to ingest.
var ErrNoResults = errors.New("no results here: expected a run folder, a folder of run folders, a zip or a JSON file of result rows")

// Contents is what a source holds.
type Contents struct {
	Record    []byte // run.json, or nil
	Artifacts []domain.Artifact
	Warnings  []string

	unpacked int
}

// maxUnpacked bounds the memory that one run's zips can claim.
const maxUnpacked = 1 << 30

// Read loads the files that bear on results. One that cannot be read is put in as decode.Unreadable.
func (s Source) Read() (*Contents, error) {
	if s.err != nil {
		return nil, s.err
	}
	c := &Contents{}
	err := s.place.visit(func(fsys fs.FS) error {
		switch {
		case s.only != "":
			return c.readNamedFile(fsys, s.only)
		case s.isArtifact:
			c.readArtifact(s.place.name, fsys)
			return nil
		}
		return c.readRun(fsys, s.skip)
	})
	slices.SortFunc(c.Artifacts, func(a, b domain.Artifact) int { return cmp.Compare(a.Name, b.Name) })
	return c, err
}

func (c *Contents) has(name string) bool {
	return slices.ContainsFunc(c.Artifacts, func(a domain.Artifact) bool { return a.Name == printable(name) })
}

func (c *Contents) add(name string, files ...domain.File) {
	slices.SortFunc(files, func(a, b domain.File) int { return cmp.Compare(a.Path, b.Path) })
	c.Artifacts = append(c.Artifacts, domain.Artifact{Name: printable(name), Files: files})
}

func (c *Contents) warnf(format string, args ...any) {
	c.Warnings = append(c.Warnings, printable(fmt.Sprintf(format, args...)))
}

func (c *Contents) readRun(fsys fs.FS, skip []string) error {
	entries, err := list(fsys)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(e entry) bool { return slices.Contains(skip, e.name) })
	c.readArtifacts(fsys, entries)
	for _, e := range entries {
		switch {
		case e == entry{name: decode.RunFile}:
			if c.Record, err = readFile(fsys, e.name); err != nil {
				return fmt.Errorf("%s: %w", e.name, err)
			}
			c.add(e.name, domain.NewFile("", c.Record))
		case e == entry{name: decode.ConfigsFolder, isDir: true}:
			c.readConfigs(fsys)
		case e.isContainer():
		case decode.IsReserved(e.name):
			c.add(e.name, loadFile(fsys, e.name, ""))
		case decode.IsJSON(e.name) && e.name != decode.EvalMetaFile && !strings.HasPrefix(e.name, "samples_"):
			c.addLoose(fsys, e.name, loadFile(fsys, e.name, ""))
		}
	}
	return nil
}

// readArtifacts reads the folders and zips among entries. Of two with one name
// the first is kept: a folder before its zip, and both before a bundled copy.
func (c *Contents) readArtifacts(fsys fs.FS, entries []entry) {
	var bundles []entry
	for _, e := range entries {
		name := e.stem()
		switch {
		case !e.isContainer(), decode.Classify(name) == decode.Side, e == entry{name: decode.ConfigsFolder, isDir: true}:
		case decode.IsReserved(name):
			c.warnf("ignored %s: an artifact cannot have that name", e.name)
		case name == decode.ReuseBundle:
			bundles = append(bundles, e)
		case c.has(name):
			if e.isZip() {
				c.warnf("ignored %s: an artifact of that name was read already", e.name)
			}
		default:
			c.enter(fsys, e, func(inner fs.FS) error { c.readArtifact(name, inner); return nil })
		}
	}
	for _, e := range bundles {
		c.enter(fsys, e, func(inner fs.FS) error { return c.readContainer(e.stem(), inner) })
	}
}

func (c *Contents) enter(fsys fs.FS, e entry, use func(fs.FS) error) {
	switch err := e.enter(fsys, use); {
	case err == nil:
	case decode.Classify(e.stem()) == decode.Unknown && e.stem() != decode.ReuseBundle:
		c.warnf("ignored %s: %v", e.name, err)
	default:
		c.add(e.stem(), decode.Unreadable("", err))
	}
}

func (c *Contents) readArtifact(name string, fsys fs.FS) {
	var paths []string
	var files []domain.File
	_ = fs.WalkDir(fsys, ".", func(file string, d fs.DirEntry, err error) error { // Errors become files.
		switch base := path.Base(file); {
		case err != nil:
			files = append(files, decode.Unreadable(printable(strings.TrimPrefix(file, ".")), withoutPath(err)))
		case file == ".":
		case d.IsDir() && (isLitter(base) || decode.Classify(base) == decode.Side):
			return fs.SkipDir
		case !d.IsDir() && !isLitter(base):
			paths = append(paths, file)
		}
		return nil
	})
	class := decode.Classify(name)
	if slices.ContainsFunc(paths, func(file string) bool { return path.Base(file) == decode.EvalMetaFile }) {
		class = decode.JobEval
	}
	if class == decode.Unknown {
		if len(files) > 0 || slices.ContainsFunc(paths, decode.IsJSON) {
			c.warnf("ignored %s: no results artifact has such a name", name)
		}
		return
	}
	for _, file := range paths {
		if !class.Wants(file) {
			continue
		}
		loaded := loadFile(fsys, file, file)
		if c.unpacked += len(loaded.Data); c.unpacked > maxUnpacked {
			c.add(name, decode.Unreadable("", fmt.Errorf("the run's result files are larger than the limit of %d MiB", maxUnpacked>>20)))
			return
		}
		if class.Keeps(file, loaded.Data) {
			files = append(files, loaded)
		}
	}
	if len(files) == 0 {
		c.warnf("ignored %s: it holds no results file", name)
		return
	}
	c.add(name, files...)
}

func (c *Contents) readConfigs(fsys fs.FS) {
	found, err := fs.ReadDir(fsys, decode.ConfigsFolder)
	var files []domain.File
	if err != nil {
		files = append(files, decode.Unreadable("", withoutPath(err)))
	}
	for _, f := range found {
		if !f.IsDir() && !isLitter(f.Name()) && decode.IsConfigFile(f.Name()) {
			files = append(files, loadFile(fsys, path.Join(decode.ConfigsFolder, f.Name()), f.Name()))
		}
	}
	if len(files) > 0 {
		c.add(decode.ConfigsFolder, files...)
	}
}

func (c *Contents) readNamedFile(fsys fs.FS, name string) error {
	data, err := readFile(fsys, name)
	if err != nil {
		return err
	}
	if !decode.IsJSON(name) && !decode.StartsLikeJSON(data) {
		return ErrNoResults
	}
	c.addLoose(fsys, name, domain.NewFile("", data))
	return nil
}

// addLoose adds a file that lies outside any artifact, as if it were in its own.
func (c *Contents) addLoose(fsys fs.FS, name string, file domain.File) {
	inside := file
	inside.Path = printable(name) + file.Path
	_, err := fs.Stat(fsys, decode.EvalMetaFile)
	switch home := decode.HomeArtifact(name); {
	case err == nil && decode.IsHarnessResult(file.Data):
		c.add("eval_"+strings.TrimSuffix(name, path.Ext(name)), inside, loadFile(fsys, decode.EvalMetaFile, decode.EvalMetaFile))
	case home != "" && !c.has(home):
		c.add(home, inside)
	default:
		c.add(name, file)
	}
}

func loadFile(fsys fs.FS, name, storedAs string) domain.File {
	data, err := readFile(fsys, name)
	if err != nil {
		return decode.Unreadable(printable(storedAs), err)
	}
	return domain.NewFile(printable(storedAs), data)
}
