package embedded

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

const minMajor = 15

// ErrNotInstalled says how to get Postgres.
var ErrNotInstalled = errors.New(`no Postgres 15 or newer is installed. Either set DATABASE_URL to a server, or install one:
  Debian, Ubuntu:  sudo apt-get install postgresql
  Homebrew:        brew install postgresql@17
  conda-forge:     micromamba create -p DIR -c conda-forge postgresql, then set IXW_PG_BIN=DIR/bin
In a clone of ixw, "make postgres" does this for you`)

// Programs is one installation of Postgres.
type Programs struct {
	Dir   string
	Major int
}

// Command prepares one of the programs, to be run by the user that runs Postgres.
func (p Programs) Command(ctx context.Context, name string, args ...string) (*exec.Cmd, error) {
	runner, err := serverAccount()
	return runner.prepare(exec.CommandContext(ctx, filepath.Join(p.Dir, name), args...)), err
}

// Installed returns the usable installations, newest first. With binDir it looks nowhere else.
func Installed(ctx context.Context, binDir string) ([]Programs, error) {
	if binDir != "" {
		p, err := inspect(ctx, binDir)
		if err != nil {
			return nil, fmt.Errorf("IXW_PG_BIN is %s: %w", binDir, err)
		}
		return []Programs{p}, nil
	}
	var found []Programs
	seen := map[string]bool{}
	for _, pattern := range searchPatterns() {
		dirs, _ := filepath.Glob(pattern)
		for _, dir := range dirs {
			server, err := filepath.EvalSymlinks(filepath.Join(dir, "postgres"))
			if err != nil || seen[server] {
				continue
			}
			seen[server] = true
			if p, err := inspect(ctx, filepath.Dir(server)); err == nil {
				found = append(found, p)
			}
		}
	}
	if len(found) == 0 {
		return nil, ErrNotInstalled
	}
	slices.SortStableFunc(found, func(a, b Programs) int { return cmp.Compare(b.Major, a.Major) })
	return found, nil
}

func searchPatterns() []string {
	patterns := filepath.SplitList(os.Getenv("PATH"))
	for _, prefix := range []string{os.Getenv("CONDA_PREFIX"), os.Getenv("MAMBA_ROOT_PREFIX")} {
		if prefix != "" {
			patterns = append(patterns, filepath.Join(prefix, "bin"))
		}
	}
	if home, err := os.UserHomeDir(); err == nil {
		patterns = append(patterns, filepath.Join(home, ".local/opt/ixw-postgres/bin")) // by "make postgres"
	}
	return append(patterns, "/opt/ixw-postgres/bin", "/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/usr/local/pgsql/bin", "/opt/conda/bin",
		"/opt/homebrew/opt/postgresql*/bin", "/usr/local/opt/postgresql*/bin", "/home/linuxbrew/.linuxbrew/opt/postgresql*/bin")
}

var versionOutput = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// inspect runs the server as the account that would run the cluster, which also shows that it may.
func inspect(ctx context.Context, dir string) (Programs, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Programs{}, err
	}
	for _, program := range []string{"postgres", "initdb"} {
		if _, err := os.Stat(filepath.Join(dir, program)); err != nil {
			return Programs{}, fmt.Errorf("there is no %s program in it", program)
		}
	}
	runner, err := serverAccount()
	if err != nil {
		return Programs{}, err
	}
	output, err := runner.prepare(exec.CommandContext(ctx, filepath.Join(dir, "postgres"), "--version")).Output()
	match := versionOutput.FindSubmatch(output)
	if match == nil {
		return Programs{}, fmt.Errorf("user %s cannot run its postgres: %w", runner.name, cmp.Or(err, errors.New("it names no version")))
	}
	major, _ := strconv.Atoi(string(match[1]))
	if major < minMajor {
		return Programs{}, fmt.Errorf("it holds Postgres %d, and ixw needs %d or newer", major, minMajor)
	}
	return Programs{dir, major}, nil
}
