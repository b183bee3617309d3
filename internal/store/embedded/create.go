package embedded

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// account returns the owner of the data, or for a new cluster the one to be.
func (c *Cluster) account(ctx context.Context) (account, error) {
	runner, err := serverAccount()
	if err != nil {
		return account{}, err
	}
	if info, err := os.Stat(c.dataDir()); err == nil {
		if runner = ownerOf(info); runner.uid != os.Geteuid() && os.Geteuid() != 0 {
			return account{}, fmt.Errorf("the database in %s belongs to user %s: run as that user, or set IXW_DATA_DIR", c.Dir, runner.name)
		}
	}
	if info, err := os.Stat(c.Dir); err == nil && !runner.canReach(ctx, c.Dir) {
		_ = os.Chmod(c.Dir, info.Mode()|0o011) // Whether this is enough shows next.
	}
	if !runner.canReach(ctx, c.Dir) {
		return account{}, fmt.Errorf("user %s cannot reach %s, and Postgres has to run as that user because it refuses root: "+
			"set IXW_DATA_DIR to a folder such as /var/lib/ixw, or let others pass through the folders above it with chmod o+x", runner.name, c.Dir)
	}
	return runner, nil
}

// ensureCreated returns the programs that fit the cluster, which it creates if there is none.
func (c *Cluster) ensureCreated(ctx context.Context, runner account, installed []Programs) (Programs, error) {
	version, err := os.ReadFile(filepath.Join(c.dataDir(), "PG_VERSION"))
	if errors.Is(err, os.ErrNotExist) {
		return installed[0], c.create(ctx, runner, installed[0])
	}
	if err != nil {
		return Programs{}, err
	}
	major := strings.TrimSpace(string(version))
	i := slices.IndexFunc(installed, func(p Programs) bool { return strconv.Itoa(p.Major) == major })
	if i < 0 {
		return Programs{}, fmt.Errorf(`the database in %[1]s was made by Postgres %[2]s, but the programs in %[3]s are version %[4]d. It has not been touched.
To keep using it, install Postgres %[2]s or point IXW_PG_BIN at it.
To upgrade it, run ixw serve with Postgres %[2]s, copy it out with pg_dump, and load that into a new IXW_DATA_DIR; docs/operations.md has the commands`,
			c.Dir, major, installed[0].Dir, installed[0].Major)
	}
	return installed[i], nil
}

// create builds the cluster aside and then moves it in, so that a killed initdb leaves no half of one.
func (c *Cluster) create(ctx context.Context, runner account, programs Programs) error {
	// Each try has a folder of its own, since the initdb of a killed process may still be writing.
	abandoned, _ := fs.Glob(os.DirFS(c.Dir), "data.new*")
	for _, name := range abandoned {
		_ = os.RemoveAll(filepath.Join(c.Dir, name))
	}
	staging := filepath.Join(c.Dir, "data.new-"+rand.Text())
	if err := runner.makePrivateDir(staging); err != nil {
		return fmt.Errorf("creating the embedded database: %w", err)
	}
	// Trusting every connection is safe because only the owner can enter the socket's folder.
	output, err := runner.prepare(exec.CommandContext(ctx, filepath.Join(programs.Dir, "initdb"), "--pgdata", staging,
		"--username", superuser, "--auth-local", "trust", "--auth-host", "reject", "--encoding", "UTF8", "--locale", "C")).CombinedOutput()
	if err != nil {
		return fmt.Errorf("creating the embedded database: initdb: %w\n%s", err, output)
	}
	return os.Rename(staging, c.dataDir())
}
