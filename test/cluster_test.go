package test

import (
	"fmt"
	"math/rand/v2"
	"net"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/zap"

	"mppd/internal/control"
	"mppd/internal/control/membership"
	"mppd/internal/dms/transport"
	"mppd/internal/external/location"
	"mppd/test/harness"
)

const (
	clusterTables = `
		CREATE TABLE sale WITH (DISTRIBUTION = HASH(id)) AS SELECT n AS id, n % 500 AS shop, n % 7 AS amount FROM generate_series(1, 40000) AS g (n);
		CREATE TABLE shop WITH (DISTRIBUTION = ROUND_ROBIN) AS SELECT n - 1 AS shop, n % 3 AS region FROM generate_series(1, 500) AS g (n)`
	// It shuffles, broadcasts and gathers.
	clusterQuery = `SELECT COUNT(*), SUM(total) FROM (
		SELECT a.shop, SUM(a.amount) AS total FROM sale AS a JOIN shop AS b ON a.shop = b.shop GROUP BY a.shop) AS t`
	clusterAnswer = "500|119997"
)

func startCluster(t *testing.T, nodes int) (*harness.Cluster, harness.Conn) {
	t.Parallel()
	cluster := harness.StartCluster(t, control.Config{Distributions: 12}, nodes)
	c := cluster.Connect(t)
	c.Run(clusterTables)
	return cluster, c
}

func TestNodesJoinAndLeaveWithFewChanges(t *testing.T) {
	cluster, c := startCluster(t, 2)
	const owners = "SELECT d.distribution_id, n.address FROM sys.pdw_distributions AS d JOIN sys.dm_pdw_nodes AS n ON n.pdw_node_id = d.pdw_node_id"
	c.Run("CREATE TABLE before_join WITH (DISTRIBUTION = REPLICATE) AS " + owners)
	node := cluster.StartNode(time.Minute)
	cluster.AwaitNodes(3)
	c.Expect("SELECT COUNT(*), MIN(address) FROM ("+owners+" EXCEPT SELECT * FROM before_join) AS moved", "4|"+node.Addr().String())
	c.Expect(clusterQuery, clusterAnswer)
	c.Expect("SELECT COUNT(*) FROM sys.dm_pdw_node_traffic WHERE rows_received > 0 AND rows_sent > 0 AND pdw_node_id <= 3", "3")
	node.Stop()
	c.Expect("SELECT COUNT(*), MIN(n), MAX(n) FROM (SELECT COUNT(*) AS n FROM sys.pdw_distributions GROUP BY pdw_node_id) AS t", "2|6|6")
	c.Expect(clusterQuery, clusterAnswer)
}

func TestDrainingFailsNoStatement(t *testing.T) {
	cluster, c := startCluster(t, 0)
	var done atomic.Bool
	var resizing sync.WaitGroup
	resizing.Go(func() {
		defer done.Store(true)
		for range 5 {
			first, second := cluster.StartNode(time.Minute), cluster.StartNode(time.Minute)
			cluster.AwaitNodes(2)
			first.Stop()
			second.Stop()
		}
	})
	defer resizing.Wait()
	for !done.Load() {
		if got := strings.Count(c.Run("SELECT id FROM sale"), "\n") + 1; got != 40000 {
			t.Fatalf("got %d rows", got)
		}
	}
}

func TestQueryThatLosesANodeRunsOnTheRest(t *testing.T) {
	cluster, c := startCluster(t, 1)
	node := cluster.StartNode(0)
	cluster.AwaitNodes(2)
	node.SetCut(true)
	c.Expect(clusterQuery, clusterAnswer)
	c.Expect("SELECT COUNT(address) FROM sys.dm_pdw_nodes", "1")
	node.SetCut(false)
	cluster.AwaitNodes(2)
	node.SetCut(true)
	c.Expect("UPDATE sale SET amount += 1; SELECT SUM(amount) FROM sale", "159997")
}

func TestQueryThatHasSentRowsFailsWhenItLosesANode(t *testing.T) {
	cluster, c := startCluster(t, 1)
	node := cluster.StartNode(0)
	cluster.AwaitNodes(2)
	result := c.PgConn().ExecParams(t.Context(), "SELECT a.id, REPLICATE('x', 100 + b.region) FROM sale AS a CROSS JOIN shop AS b", nil, nil, nil, nil)
	result.NextRow()
	node.Stop()
	_, err := result.Close()
	harness.ExpectError(t, err, "40001")
	c.Expect(clusterQuery, clusterAnswer)
}

func TestStalledClientHoldsUpNoOtherQuery(t *testing.T) {
	t.Parallel()
	cluster := harness.StartCluster(t, control.Config{Distributions: 12, Processors: 1}, 1)
	c := cluster.Connect(t)
	c.Run(clusterTables)
	// The node must ask control about each batch, while control waits for the client to take the one before.
	result := cluster.Connect(t).PgConn().ExecParams(t.Context(), "SELECT REPLICATE('x', 1000 + amount), OBJECT_NAME(id) FROM sale", nil, nil, nil, nil)
	result.NextRow()
	for range 10 {
		c.Expect("SET statement_timeout = '30s'; "+clusterQuery, clusterAnswer)
	}
	_, err := result.Close()
	harness.Must(t, err)
}

func TestSQLCannotReachTheStorageUnderAnExternalRoot(t *testing.T) {
	t.Parallel()
	root := filepath.Dir(t.TempDir()) // which has all of the test's folders
	cluster := harness.StartCluster(t, control.Config{Distributions: 2, Places: location.Places{Roots: []string{root}}}, 1)
	c := cluster.Connect(t)
	c.Fails("SELECT * FROM OPENROWSET(BULK '"+cluster.Folder()+"/origin', FORMAT = 'CSV') AS r", "42501")
	c.Run("CREATE EXTERNAL DATA SOURCE around WITH (LOCATION = 'file://" + root + "'); CREATE EXTERNAL FILE FORMAT f WITH (FORMAT_TYPE = PARQUET)")
	export := "CREATE EXTERNAL TABLE e WITH (LOCATION = '%s', DATA_SOURCE = around, FILE_FORMAT = f) AS SELECT 1 AS a"
	c.Fails(fmt.Sprintf(export, filepath.Base(cluster.Folder())+"/out"), "42501")
	c.Run(fmt.Sprintf(export, "out"))
}

func TestStrangersAreRefused(t *testing.T) {
	cluster, c := startCluster(t, 0)
	for _, stranger := range []struct{ secret, version, want string }{
		{"not the harness's secret", "test", "another secret"},
		{"the harness's secret", "0.0.9", "it runs version test, and this node runs version 0.0.9"},
	} {
		identity, err := transport.NewIdentity(stranger.secret, stranger.version)
		harness.Must(t, err)
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		harness.Must(t, err)
		guest := membership.Guest{Identity: identity, Listener: listener, Control: cluster.Control, Log: zap.NewNop()}
		if err := guest.Run(t.Context(), nil); err == nil || !strings.Contains(err.Error(), stranger.want) {
			t.Errorf("got %v, want %q", err, stranger.want)
		}
	}
	c.Expect("SELECT COUNT(address) FROM sys.dm_pdw_nodes", "0")
}

// TestClusterLosesNoCommit has a client write while nodes are killed, cut off and replaced, and the control node too.
func TestClusterLosesNoCommit(t *testing.T) {
	const rounds, rowsOfEach = 24, 3000
	cluster, c := startCluster(t, 0)
	c.Run("CREATE TABLE entry (batch int, id int, filler float) WITH (DISTRIBUTION = HASH(id))")
	random := rand.New(rand.NewPCG(21, 1))
	nodes := []*harness.Node{cluster.StartNode(0), cluster.StartNode(0), cluster.StartNode(0)}
	acknowledged, batch := map[int]bool{}, 0
	write := func(c harness.Conn) error {
		batch++
		_, err := c.Try(fmt.Sprintf(`BEGIN TRAN; INSERT INTO entry SELECT %[1]d, id + %[1]d, RAND(id) FROM sale WHERE id <= %[2]d;
			DELETE FROM entry WHERE batch = %[1]d AND id %% 2 = 0; COMMIT`, batch, 2*rowsOfEach))
		acknowledged[batch] = err == nil
		return err
	}
	for range rounds {
		cluster.AwaitNodes(len(nodes))
		var fault sync.WaitGroup
		i, kind, delay := random.IntN(len(nodes)), random.IntN(5), time.Duration(random.IntN(20_000))*time.Microsecond
		fault.Go(func() {
			time.Sleep(delay)
			switch kind {
			case 0:
				cluster.Abandon()
			case 1, 2:
				nodes[i].SetCut(true)
			default:
				nodes[i].Stop()
				nodes[i] = cluster.StartNode(0)
			}
		})
		for range 2 {
			if err := write(c); err != nil && kind != 0 {
				t.Errorf("a write failed for the loss of one node: %v", err)
			}
		}
		fault.Wait()
		nodes[i].SetCut(false)
		if kind == 0 {
			cluster.StartControl()
			c = cluster.Connect(t)
		}
	}
	for b, wasAcknowledged := range acknowledged {
		got := c.Run(fmt.Sprint("SELECT COUNT(*) FROM entry WHERE batch = ", b))
		if got != fmt.Sprint(rowsOfEach) && (wasAcknowledged || got != "0") {
			t.Errorf("batch %d has %s rows; acknowledged: %v", b, got, wasAcknowledged)
		}
	}
}
