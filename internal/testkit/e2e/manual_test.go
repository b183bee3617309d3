package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/pgtest"
)

func TestTheTutorialWorksAsPrinted(t *testing.T) {
	t.Parallel()
	newReader(t).follow("docs/tutorial.md")
}

// A step is a command of the manual, and the lines printed under it. A line "..." stands for any.
type step struct {
	command string
	shown   []string
}

var consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")

func stepsOf(page string) (steps []step) {
	for _, block := range consoleBlock.FindAllStringSubmatch(page, -1) {
		for line := range strings.Lines(block[1]) {
			line = strings.TrimSuffix(line, "\n")
			if command, isCommand := strings.CutPrefix(line, "$ "); isCommand {
				steps = append(steps, step{command: command})
			} else if line != "..." {
				last := &steps[len(steps)-1]
				last.shown = append(last.shown, line)
			}
		}
	}
	return steps
}

// A reader types a page's commands into a shell. Folders under /tmp and servers' addresses are swapped for the test's own.
type reader struct {
	*warehouse
	dir   string
	swaps []string
}

func newReader(t *testing.T) *reader {
	dir, err := os.MkdirTemp("", "ixw-reader-") // t.TempDir is closed to the user that Postgres runs as under root.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	if err := os.Chmod(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	// With a database at hand, only --demo has to start one.
	w := &warehouse{T: t, env: []string{"DATABASE_URL=" + pgtest.URL(t)}}
	return &reader{warehouse: w, dir: dir, swaps: []string{"/tmp/", dir + "/"}}
}

func (r *reader) follow(path string) {
	page, err := os.ReadFile(f.InRepo(path))
	if err != nil {
		r.Fatal(err)
	}
	steps := stepsOf(string(page))
	if len(steps) == 0 {
		r.Fatalf("%s has no commands", path)
	}
	for _, s := range steps {
		command := strings.NewReplacer(r.swaps...).Replace(s.command)
		words := strings.Fields(command)
		switch {
		case words[0] == "export":
			r.env = append(r.env, words[1:]...)
		case strings.HasPrefix(command, "ixw serve "):
			r.serve(words[2 : len(words)-1])
		default:
			r.expect(command, s.shown)
		}
	}
}

func (r *reader) serve(flags []string) {
	printed := flags[slices.Index(flags, "--addr")+1]
	actual := strings.TrimPrefix(r.startServer(flags...).baseURL, "http://")
	r.swaps = append(r.swaps, printed, actual)
}

func (r *reader) expect(command string, shown []string) {
	shell := exec.CommandContext(r.Context(), "sh", "-c", command)
	shell.Dir = r.dir
	shell.Env = r.command().Env
	shell.Env = append(shell.Env, "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"))
	output, err := shell.CombinedOutput()
	if err != nil {
		r.Fatalf("%s: %v\n%s", command, err, output)
	}
	rest := strings.Split(string(output), "\n")
	for _, line := range shown {
		at := slices.Index(rest, line)
		if at < 0 {
			r.Fatalf("%s does not print %q in its place:\n%s", command, line, output)
		}
		rest = rest[at+1:]
	}
}
