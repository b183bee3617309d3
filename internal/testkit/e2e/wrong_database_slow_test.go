//go:build faults

package e2e

import (
	"bufio"
	"fmt"
	"strings"
	"testing"

	"github.com/inferencex/ixw/internal/testkit/pgtest"
)

func TestAPoolerIsRefusedUnlessItKeepsSessions(t *testing.T) {
	t.Parallel()
	postgres := pgtest.NewServer(t)
	direct := commandsAt(t, postgres.URL)
	conn := direct.connect()
	for _, settings := range []string{
		"pool_mode = transaction",
		"pool_mode = transaction\ndefault_pool_size = 1",
		"pool_mode = transaction\nserver_round_robin = 1\nmin_pool_size = 2",
		"pool_mode = statement",
	} {
		_, refusal := commandsAt(t, postgres.NewPooler(settings)).exits(1, "migrate")
		contains(t, refusal, "pooler in transaction mode", "direct address")
		if held := direct.number(conn, `SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'`); held != 0 {
			t.Fatalf("with %s, %d locks stay held", settings, held)
		}
	}
	commandsAt(t, postgres.NewPooler("pool_mode = session")).ixw("migrate")
	direct.ixw("migrate")
}

func TestAWaitForALockSaysWhoHoldsIt(t *testing.T) {
	t.Parallel()
	const migrationLock, writerLock = 0x69787701, 0x69787702
	for lock, waitingFor := range map[int]string{migrationLock: "another migration", writerLock: "another writer"} {
		w := commandsAt(t, pgtest.URL(t))
		holder := w.connect()
		w.execute(holder, fmt.Sprintf(`SET application_name = 'a_forgotten_shell'; SELECT pg_advisory_lock(%d)`, lock))
		command := w.command("catalog", "add", "model", "newmodel", "--name", "New")
		stderr, err := command.StderrPipe()
		if err != nil || command.Start() != nil {
			t.Fatal("starting ixw: ", err)
		}
		said, _ := bufio.NewReader(stderr).ReadString('\n')
		contains(t, strings.TrimSpace(said), waitingFor, fmt.Sprint(holder.PgConn().PID()), "a_forgotten_shell", "pg_terminate_backend")
		w.execute(holder, `SELECT pg_advisory_unlock_all()`)
		if err := command.Wait(); err != nil {
			t.Errorf("after the wait: %v", err)
		}
	}
}
