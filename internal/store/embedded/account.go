package embedded

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"syscall"
)

// An account is the user that runs Postgres, which refuses to run as root.
type account struct {
	name     string
	uid, gid int
}

func serverAccount() (account, error) {
	if uid := os.Geteuid(); uid != 0 {
		return accountOf(uid, os.Getegid()), nil
	}
	for _, name := range []string{"postgres", "nobody"} {
		if u, err := user.Lookup(name); err == nil {
			uid, uidErr := strconv.Atoi(u.Uid)
			gid, gidErr := strconv.Atoi(u.Gid)
			return account{name, uid, gid}, errors.Join(uidErr, gidErr)
		}
	}
	return account{}, errors.New("there is no postgres or nobody user to run Postgres, which refuses to run as root")
}

func accountOf(uid, gid int) account {
	a := account{strconv.Itoa(uid), uid, gid}
	if u, err := user.LookupId(a.name); err == nil {
		a.name = u.Username
	}
	return a
}

// ownerOf returns the account that owns a file.
func ownerOf(info os.FileInfo) account {
	stat, _ := info.Sys().(*syscall.Stat_t)
	return accountOf(int(stat.Uid), int(stat.Gid))
}

// prepare sets cmd to run as the account, in a session of its own so that
// Ctrl-C in one terminal does not stop a cluster that others share.
func (a account) prepare(cmd *exec.Cmd) *exec.Cmd {
	cmd.Dir = "/"
	// Our own environment holds tokens, and PG variables meant for other servers.
	cmd.Env = []string{"LC_ALL=C", "PATH=/usr/bin:/bin"}
	if libraries := os.Getenv("LD_LIBRARY_PATH"); libraries != "" {
		cmd.Env = append(cmd.Env, "LD_LIBRARY_PATH="+libraries)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if a.uid != os.Geteuid() {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(a.uid), Gid: uint32(a.gid)}
	}
	return cmd
}

func (a account) canReach(ctx context.Context, dir string) bool {
	return a.uid == os.Geteuid() || a.prepare(exec.CommandContext(ctx, "/bin/sh", "-c", `cd "$0"`, dir)).Run() == nil
}

// makePrivateDir makes a folder that only the account can enter. It refuses one that someone else put there.
func (a account) makePrivateDir(dir string) error {
	err := os.Mkdir(dir, 0o700)
	if err == nil {
		return os.Chown(dir, a.uid, a.gid)
	}
	if !errors.Is(err, os.ErrExist) {
		return err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if info.IsDir() && info.Mode().Perm() == 0o700 && ownerOf(info).uid == 0 && os.Geteuid() == 0 {
		return os.Lchown(dir, a.uid, a.gid) // left by a process that was killed between the two steps above
	}
	if !info.IsDir() || ownerOf(info).uid != a.uid || info.Mode().Perm() != 0o700 {
		return fmt.Errorf("%s must be a folder of user %s with mode 0700: remove it", dir, a.name)
	}
	return nil
}
