package folder

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/decode/loadclient"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
)

// Contents is what a source holds.
type Contents struct {
	Record    []byte // run.json, or nil
	Artifacts []domain.Artifact
	Warnings  []string

	labels         loadclient.Labels
	hasClientFiles bool

	names map[string]bool
	size  int64
	most  limits.Limit
	// err refuses the whole attempt, after which nothing more is read. Part of a sweep would pass for all of it.
	err error
}

func (c *Contents) has(name string) bool { return c.names[printable(name)] }

func (c *Contents) add(name string, files ...domain.File) {
	if c.names == nil {
		c.names = map[string]bool{}
	}
	slices.SortFunc(files, func(a, b domain.File) int { return cmp.Compare(a.Path, b.Path) })
	for i := 1; i < len(files); i++ {
		if files[i].Path == files[i-1].Path {
			c.refuse(domain.Invalidf("two files of %q have almost the same name, %q: rename or remove one", name, files[i].Path))
		}
	}
	if c.has(name) {
		c.refuse(domain.Invalidf("two files or folders have almost the same name, %q: rename or remove one", name))
	}
	c.names[printable(name)] = true
	c.Artifacts = append(c.Artifacts, domain.Artifact{Name: printable(name), Files: files})
}

func (c *Contents) refuse(err error) { c.err = cmp.Or(c.err, err) }

func (c *Contents) warnf(format string, args ...any) {
	c.Warnings = append(c.Warnings, printable(fmt.Sprintf(format, args...)))
}

// load reads a file, which is stored under the usual spelling of storedAs.
func (c *Contents) load(fsys fs.FS, name, storedAs string) domain.File {
	dir, base := path.Split(storedAs)
	storedAs = printable(dir + decode.UsualName(base))
	if c.err != nil {
		return domain.File{Path: storedAs}
	}
	data, err := readFile(fsys, name, RoomForRecords(c.most, c.size))
	if err != nil {
		return decode.Unreadable(storedAs, err)
	}
	if base := path.Base(name); !decode.IsJSON(strings.TrimSpace(base)) || decode.IsReserved(decode.UsualName(base)) {
		return domain.NewFile(storedAs, data)
	}
	return c.newFile(storedAs, data)
}

// keep counts a file towards the attempt's limit.
func (c *Contents) keep(file domain.File) domain.File {
	if c.size += int64(len(file.Data)); c.size > c.most.Max {
		c.refuse(c.most.Err())
	}
	return file
}

// wrapped matches what may be results under another ending, as Notepad, gzip or a second zipping leave them.
var wrapped = regexp.MustCompile(`(?i)\.(zip|(json|jsonl|ndjson)\.(txt|gz|zst|xz|bz2))$`)

func (c *Contents) warnIfWrapped(name string) {
	if wrapped.MatchString(name) {
		c.warnf("ignored %s: if it holds results, unpack it or let its name end in .json", name)
	}
}

// readArtifact reads the files of one folder or zip.
func (c *Contents) readArtifact(name string, fsys fs.FS) {
	paths, files := filesIn(fsys)
	usual := func(file string) string { return decode.UsualName(path.Base(file)) }
	class := decode.Classify(name)
	if slices.ContainsFunc(paths, func(file string) bool { return usual(file) == decode.EvalMetaFile }) {
		class = decode.JobEval
	}
	if class == decode.Unknown {
		if len(files) > 0 || slices.ContainsFunc(paths, decode.IsJSON) {
			c.warnf("ignored %s: no results artifact has such a name", name)
		}
		return
	}
	for _, file := range paths {
		switch {
		case class.Wants(usual(file)):
			if loaded := c.load(fsys, file, file); class.Keeps(usual(file), loaded.Data) {
				files = append(files, c.keep(loaded))
			}
		case class == decode.Results:
			c.warnIfWrapped(path.Join(name, file))
		}
	}
	if len(files) == 0 {
		c.warnf("ignored %s: it holds no results file", name)
		return
	}
	c.add(name, files...)
}

// filesIn returns the paths of an artifact's files, and stand-ins for the folders that cannot be read.
func filesIn(fsys fs.FS) (paths []string, unreadable []domain.File) {
	_ = fs.WalkDir(fsys, ".", func(file string, d fs.DirEntry, err error) error { // Errors become files.
		switch base := path.Base(file); {
		case err != nil:
			unreadable = append(unreadable, decode.Unreadable(printable(strings.TrimPrefix(file, ".")), withoutPath(err)))
		case file == ".":
		case d.IsDir() && (isLitter(base) || decode.Classify(decode.UsualName(base)) == decode.Side):
			return fs.SkipDir
		case !d.IsDir() && !isLitter(base):
			paths = append(paths, file)
		}
		return nil
	})
	return paths, unreadable
}

// LocalID numbers a run by its content, far above GitHub's ids and within what
// JavaScript can hold. Of the names only the lengths count, which old rows lack.
func (c *Contents) LocalID() int64 {
	var parts []string
	for _, a := range c.Artifacts {
		for _, f := range a.Files {
			parts = append(parts, fmt.Sprintf("%x %s", f.Hash, decode.LengthsIn(a.Name+"/"+f.Path).Label()))
		}
	}
	slices.Sort(parts)
	sum := sha256.Sum256([]byte(strings.Join(parts, "\n")))
	const first = 8_000_000_000_000_000
	return first + int64(binary.BigEndian.Uint64(sum[:])%1_000_000_000_000_000)
}
