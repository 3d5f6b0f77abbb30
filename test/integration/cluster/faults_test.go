//go:build integration && linux

package cluster

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"mppd/test/harness"
)

var (
	rounds = flag.Int("rounds", 20, "how many faults TestFaults makes")
	seed   = flag.Uint64("seed", 1, "of those faults")
)

// A ledger writes batches to whichever control nodes are up, and remembers what it was told.
type ledger struct {
	mu           sync.Mutex
	last         int
	acknowledged []int
}

// Each batch also takes the next turn from a counter. Two control nodes that both committed would take one turn twice.
const writeBatch = `BEGIN TRAN;
	UPDATE counter SET turn += 1;
	INSERT INTO turn SELECT turn, %[1]d FROM counter;
	INSERT INTO entry SELECT %[1]d, id, RAND(id + %[1]d) FROM seed WHERE id <= %[2]d;
	DELETE FROM entry WHERE batch = %[1]d AND id %% 2 = 0;
	COMMIT`

// rowsOf makes some batches small enough for the log, and some need files.
func rowsOf(batch int) int { return []int{5, 20_000}[batch%2] }

// write makes one attempt, and reports whether it was acknowledged.
func (l *ledger) write(ctx context.Context, conn *pgx.Conn) bool {
	l.mu.Lock()
	l.last++
	batch := l.last
	l.mu.Unlock()
	if _, err := conn.PgConn().Exec(ctx, fmt.Sprintf(writeBatch, batch, 2*rowsOf(batch))).ReadAll(); err != nil {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.acknowledged = append(l.acknowledged, batch)
	return true
}

// keepWriting writes to one control node until ctx ends.
func (l *ledger) keepWriting(ctx context.Context, url string) {
	for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		conn, err := pgx.Connect(ctx, url)
		if err != nil {
			continue
		}
		for l.write(ctx, conn) {
			time.Sleep(5 * time.Millisecond)
		}
		_ = conn.Close(ctx)
	}
}

// check compares the warehouse with what was acknowledged, and then empties it.
func (l *ledger) check(t *testing.T, c harness.Conn) (commits int) {
	t.Helper()
	rows := map[string]string{}
	for line := range strings.Lines(c.Run("SELECT t.batch, COUNT(e.id) FROM turn AS t LEFT JOIN entry AS e ON e.batch = t.batch GROUP BY t.batch")) {
		batch, count, _ := strings.Cut(strings.TrimSpace(line), "|")
		rows[batch] = count
		if n, _ := strconv.Atoi(batch); count != strconv.Itoa(rowsOf(n)) {
			t.Fatalf("batch %s is torn: it has %s rows", batch, count)
		}
	}
	for _, batch := range l.acknowledged {
		if rows[strconv.Itoa(batch)] == "" {
			t.Fatalf("batch %d was acknowledged, and is lost", batch)
		}
	}
	c.Expect("SELECT COUNT(*) FROM entry WHERE batch NOT IN (SELECT batch FROM turn)", "0")
	c.Expect("SELECT COUNT(*) - COUNT(DISTINCT turn), COUNT(*) - (SELECT turn FROM counter) FROM turn", "0|0")
	c.Run("BEGIN TRAN; TRUNCATE TABLE entry; TRUNCATE TABLE turn; UPDATE counter SET turn = 0; COMMIT")
	commits, l.acknowledged = len(l.acknowledged), nil
	return commits
}

// TestFaults kills, wipes, freezes and cuts off the processes of a cluster while clients write.
func TestFaults(t *testing.T) {
	if !isolate(t) {
		return
	}
	c := newCluster(t)
	c.connect().Run(`CREATE TABLE counter (turn int) WITH (DISTRIBUTION = REPLICATE); INSERT INTO counter VALUES (0);
		CREATE TABLE turn (turn int, batch int); CREATE TABLE entry (batch int, id int, filler float) WITH (DISTRIBUTION = HASH(id));
		CREATE TABLE seed WITH (DISTRIBUTION = ROUND_ROBIN) AS SELECT id FROM generate_series(1, 40000) AS g (id)`)
	random, l, commits := rand.New(rand.NewPCG(*seed, 21)), &ledger{}, 0
	for round := range *rounds {
		ctx, stop := context.WithCancel(t.Context())
		var writers sync.WaitGroup
		for _, h := range c.controls {
			writers.Go(func() { l.keepWriting(ctx, h.url()) })
		}
		time.Sleep(time.Duration(random.IntN(400)) * time.Millisecond)
		f := faults[random.IntN(len(faults))]
		f.run(c, random)
		c.awaitNodes()
		stop()
		writers.Wait()
		commits += l.checkOnceIdle(t, c)
		t.Logf("round %d: %s; %d commits so far; the slowest start took %v", round+1, f.name, commits, c.slowestStart)
	}
	if commits < *rounds {
		t.Errorf("only %d commits were acknowledged", commits)
	}
}

// checkOnceIdle first waits for the server to notice that the writers have gone.
func (l *ledger) checkOnceIdle(t *testing.T, c *cluster) int {
	conn := c.connect()
	defer func() { _ = conn.Close(t.Context()) }()
	eventually(t, func() bool {
		return conn.Run("SELECT COUNT(*) FROM sys.dm_pdw_exec_sessions WHERE status <> 'Closed' AND app_name = 'writer'") == "0"
	})
	return l.check(t, conn)
}

var faults = []struct {
	name string
	run  func(c *cluster, random *rand.Rand)
}{
	{"a compute node is killed and wiped", func(c *cluster, random *rand.Rand) {
		h := c.computes[random.IntN(len(c.computes))]
		h.kill()
		c.startCompute(h)
	}},
	{"the control node is killed and wiped", func(c *cluster, _ *rand.Rand) {
		c.current.kill()
		c.startControl(c.current)
	}},
	{"every process is killed and wiped", func(c *cluster, _ *rand.Rand) {
		c.current.kill()
		for _, h := range c.computes {
			h.kill()
			c.startCompute(h)
		}
		c.startControl(c.current)
	}},
	{"the control node freezes while another takes over", func(c *cluster, _ *rand.Rand) {
		old := c.current
		old.signal(syscall.SIGSTOP)
		c.takeOver()
		old.signal(syscall.SIGCONT)
		old.awaitFenced()
	}},
	{"a second control node starts", func(c *cluster, _ *rand.Rand) {
		old := c.current
		c.takeOver()
		old.awaitFenced()
	}},
	{"a link is cut", func(c *cluster, random *rand.Rand) {
		h := append(c.computes[:len(c.computes):len(c.computes)], c.current)[random.IntN(len(c.computes)+1)]
		c.ip("link", "set", h.name, "down")
		time.Sleep([]time.Duration{300 * time.Millisecond, time.Second, 8 * time.Second}[random.IntN(3)])
		c.ip("link", "set", h.name, "up")
	}},
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("what was waited for did not happen")
		}
	}
}

func needsRoot(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("it needs root")
	}
}
