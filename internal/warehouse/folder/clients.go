package folder

import (
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/decode/loadclient"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
)

// Labelled gives labels to what was found at one path. Load clients' files are then one run, in however many folders they lie.
func Labelled(sources []Source, labels loadclient.Labels) []Source {
	if len(labels) == 0 {
		return sources
	}
	if whole, found := AsClientOutput(sources); found {
		sources = []Source{whole}
	}
	for i := range sources {
		sources[i].labels = labels
	}
	return sources
}

// IsLabelledFile reports whether the source is one file with labels. Several, as a shell's pattern gives them, are one sweep.
func (s Source) IsLabelledFile() bool { return s.only != "" && len(s.labels) > 0 }

// AsClientOutput returns one source for all that was found at a path, if that has a load client's file and no run.json.
func AsClientOutput(sources []Source) (whole Source, found bool) {
	root := sources[0].root
	if root == nil || slices.ContainsFunc(sources, func(s Source) bool { return s.Recorded }) {
		return whole, false
	}
	_ = root.visit(func(fsys fs.FS) error { // Read reports what cannot be read.
		eachJSONFile(fsys, "", nil, func(_ string, data []byte, _ error) bool {
			_, found = decode.StoredClientFile(data, nil)
			return !found
		})
		return nil
	})
	return Source{Named: true, place: *root, allowance: sources[0].allowance, isClients: true}, found
}

// besideResults matches the other files that the clients write.
var besideResults = regexp.MustCompile(`(?i)^inputs\.json$|^profile_export(_raw)?\.jsonl$|server_metrics|gpu_telemetry|_timeslices\.json$|\.pytorch\.json$`)

// backup matches earlier versions of a file, which are no repeats of it.
var backup = regexp.MustCompile(`(?i)\.jsonl?(\.bak|\.old|\.orig|~)$`)

// eachJSONFile visits the files in and below a folder, also in zips, until visit returns false. above has the folders on the way there.
func eachJSONFile(fsys fs.FS, dir string, above []fs.FileInfo, visit func(name string, data []byte, err error) bool) (more bool) {
	info, err := fs.Stat(fsys, ".")
	if err == nil && slices.ContainsFunc(above, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
		return true
	}
	entries, err := list(fsys)
	if err == nil {
		err = limits.FolderDepth.Check(len(above))
	}
	if err != nil {
		return visit(dir, nil, err)
	}
	more = true
	for _, e := range entries {
		name := path.Join(dir, e.usual)
		switch {
		case !more:
			return false
		case e.isContainer():
			err := e.enter(fsys, func(inner fs.FS) error {
				more = eachJSONFile(inner, name, append(above, info), visit)
				return nil
			})
			if err != nil {
				more = visit(name, nil, err)
			}
		case besideResults.MatchString(e.usual):
		case decode.IsJSON(e.usual):
			data, err := readFile(fsys, e.name, limits.File.Max)
			more = visit(name, data, err)
		case backup.MatchString(e.usual):
			more = visit(name, nil, nil)
		default:
			if data := readIfClients(fsys, e.name); data != nil {
				more = visit(name+".json", data, nil)
			} else if wrapped.MatchString(e.usual) {
				more = visit(name, nil, nil)
			}
		}
	}
	return more
}

// readIfClients looks into a file of any name, since the clients' users choose it. It returns nil for a log and the like.
func readIfClients(fsys fs.FS, name string) []byte {
	file, _, err := openRegular(fsys, name)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	if head, _ := io.ReadAll(io.LimitReader(file, 512)); !decode.StartsLikeJSON(head) {
		return nil
	}
	if data, _ := readFile(fsys, name, limits.File.Max); decode.StartsWithClientRecord(data) {
		return data
	}
	return nil
}

// readClientFiles makes one artifact of a folder's load client files. No other file is kept, since any may hold a key.
func (c *Contents) readClientFiles(folder string, fsys fs.FS) {
	var files []domain.File
	eachJSONFile(fsys, "", nil, func(name string, data []byte, err error) bool {
		stored, isClients := decode.StoredClientFile(data, c.labels)
		switch {
		case err != nil:
			files = append(files, decode.Unreadable(storedPath(name), err))
		case isClients:
			c.hasClientFiles = true
			files = append(files, c.keep(domain.NewFile(storedPath(name), stored)))
		case wrapped.MatchString(name):
			c.warnIfWrapped(name)
		case backup.MatchString(name):
			c.warnf("ignored %s: it is a backup", name)
		default:
			c.warnf("ignored %s: it is not a load client's result file", name)
		}
		return c.err == nil
	})
	c.add(decode.ClientArtifact+strings.TrimPrefix(folder, decode.ClientArtifact), files...)
}

// storedPath does away with folders that have an artifact's name, which would be misread in an export or a post.
func storedPath(name string) string {
	for dir := range strings.SplitSeq(path.Dir(name), "/") {
		if decode.Classify(dir) != decode.Unknown {
			return printable(strings.ReplaceAll(name, "/", "_"))
		}
	}
	return printable(name)
}

// newFile makes sure that no load client's file is kept as it was written, wherever it lies.
func (c *Contents) newFile(name string, data []byte) domain.File {
	if stored, isClients := decode.StoredClientFile(data, c.labels); isClients {
		c.hasClientFiles, data = true, stored
	}
	return domain.NewFile(name, data)
}
