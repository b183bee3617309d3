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
	"github.com/inferencex/ixw/internal/domain/limits"
)

// ErrNoResults means that a path holds nothing to ingest.
var ErrNoResults = errors.New("no results here: expected a run folder, a folder of run folders, a zip or a JSON file of result rows")

// Read loads the files that bear on results. One that cannot be read is put in as decode.Unreadable.
func (s Source) Read() (*Contents, error) {
	if s.err != nil {
		return nil, s.err
	}
	c := &Contents{most: s.allowance.Results, labels: s.labels}
	err := s.place.visit(func(fsys fs.FS) error {
		switch {
		case s.only != "":
			return c.readNamedFile(fsys, s.only)
		case s.isClients:
			c.readClientFiles(s.place.name, fsys)
			return nil
		case s.isArtifact:
			c.readArtifact(s.place.name, fsys)
			return nil
		}
		return c.readRun(fsys, s.skip)
	})
	slices.SortFunc(c.Artifacts, func(a, b domain.Artifact) int { return cmp.Compare(a.Name, b.Name) })
	if len(c.labels) > 0 && !c.hasClientFiles {
		c.warnf("%s has no load client's output, so the flags that describe one do not apply", s.Label())
	}
	return c, cmp.Or(c.err, err)
}

func (c *Contents) readRun(fsys fs.FS, skip []string) error {
	entries, err := list(fsys)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(e entry) bool { _, found := slices.BinarySearch(skip, e.name); return found })
	if err := checkReserved(entries); err != nil {
		return err
	}
	c.readArtifacts(fsys, entries)
	for _, e := range entries {
		switch {
		case e.isFile(decode.RunFile):
			if c.Record, err = readFile(fsys, e.name, limits.File.Max); err != nil {
				return fmt.Errorf("%s: %w", e.name, err)
			}
			c.add(e.usual, c.keep(domain.NewFile("", c.Record)))
		case e.isConfigs():
			c.readConfigs(fsys, e.name)
		case e.isContainer():
		case decode.IsReserved(e.usual):
			c.add(e.usual, c.keep(c.load(fsys, e.name, "")))
		case decode.IsJSON(e.usual) && e.usual != decode.EvalMetaFile && !strings.HasPrefix(e.usual, "samples_"):
			c.addLoose(fsys, e.usual, c.keep(c.load(fsys, e.name, "")))
		default:
			c.warnIfWrapped(e.name)
		}
	}
	return nil
}

// checkReserved refuses to choose between run.json and, say, "run (1).json".
func checkReserved(entries []entry) error {
	written := map[string]string{}
	for _, e := range entries {
		if e.isZip || e.isDir && !e.isConfigs() || !decode.IsReserved(e.usual) {
			continue
		}
		if other := written[e.usual]; other != "" {
			return fmt.Errorf("both %q and %q may be its %s: remove one", other, e.name, e.usual)
		}
		written[e.usual] = e.name
	}
	return nil
}

// readArtifacts reads the folders and zips among entries. Of two with one name the first is
// kept: the usual spelling before another, a folder before its zip, and all before a bundled copy.
func (c *Contents) readArtifacts(fsys fs.FS, entries []entry) {
	var bundles []entry
	for _, e := range slices.SortedStableFunc(slices.Values(entries), func(a, b entry) int { return a.oddness() - b.oddness() }) {
		switch {
		case c.err != nil, !e.isContainer(), decode.Classify(e.usual) == decode.Side, e.isConfigs():
		case decode.IsReserved(e.usual):
			c.warnf("ignored %s: an artifact cannot have that name", e.name)
		case e.usual == decode.ReuseBundle:
			bundles = append(bundles, e)
		case c.has(e.usual):
			if e.name != e.usual {
				c.warnf("ignored %s: an artifact of that name was read already", e.name)
			}
		default:
			c.enter(fsys, e, func(inner fs.FS) error { c.readArtifact(e.usual, inner); return nil })
		}
	}
	for _, e := range bundles {
		c.enter(fsys, e, func(inner fs.FS) error { return c.readContainer(e.usual, inner) })
	}
}

func (e entry) oddness() int {
	return slices.Index([]bool{e.name == e.usual, e.name == e.usual+".zip", true}, true)
}

func (c *Contents) enter(fsys fs.FS, e entry, use func(fs.FS) error) {
	switch err := e.enter(fsys, use); {
	case err == nil:
	case decode.Classify(e.usual) == decode.Unknown && e.usual != decode.ReuseBundle:
		c.warnf("ignored %s: %v", e.name, err)
	default:
		c.add(e.usual, decode.Unreadable("", err))
	}
}

func (c *Contents) readConfigs(fsys fs.FS, dir string) {
	found, err := fs.ReadDir(fsys, dir)
	found = slices.DeleteFunc(found, func(f fs.DirEntry) bool {
		return f.IsDir() || isLitter(f.Name()) || !decode.IsConfigFile(decode.UsualName(f.Name()))
	})
	if err = cmp.Or(withoutPath(err), limits.ConfigFiles.Check(len(found))); err != nil {
		c.add(decode.ConfigsFolder, decode.Unreadable("", err))
		return
	}
	var files []domain.File
	for _, f := range found {
		files = append(files, c.keep(c.load(fsys, path.Join(dir, f.Name()), f.Name())))
	}
	if len(files) > 0 {
		c.add(decode.ConfigsFolder, files...)
	}
}

func (c *Contents) readNamedFile(fsys fs.FS, name string) error {
	data, err := readNamed(fsys, name)
	if err != nil {
		return err
	}
	if name = decode.UsualName(name); !decode.IsJSON(name) && !decode.StartsLikeJSON(data) {
		return ErrNoResults
	}
	c.addLoose(fsys, name, c.keep(c.newFile("", data)))
	return nil
}

// addLoose adds a file that lies outside any artifact, as if it were in its own.
func (c *Contents) addLoose(fsys fs.FS, name string, file domain.File) {
	inside := file
	inside.Path = printable(name) + file.Path
	_, err := fs.Stat(fsys, decode.EvalMetaFile)
	switch home := decode.HomeArtifact(name); {
	case err == nil && decode.IsHarnessResult(file.Data):
		c.add("eval_"+strings.TrimSuffix(name, path.Ext(name)), inside, c.keep(c.load(fsys, decode.EvalMetaFile, decode.EvalMetaFile)))
	case home != "" && !c.has(home):
		c.add(home, inside)
	default:
		c.add(name, file)
	}
}
