package harness

import (
	"context"
	"net"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/zap"

	"mppd/internal/control"
	"mppd/internal/control/membership"
	"mppd/internal/dms/transport"
	"mppd/internal/store"
	"mppd/internal/store/object"
	"mppd/internal/store/vfs"
)

// Identity is that of every cluster that the harness starts.
var Identity = sync.OnceValue(func() *transport.Identity {
	identity, _ := transport.NewIdentity("the harness's secret", "test") // only a short secret fails
	return identity
})

// Cluster is a control node on shared storage, and its compute nodes. They are all in this process, but talk over the loopback interface.
type Cluster struct {
	*Server
	// Control is the address that compute nodes join.
	Control string

	t       testing.TB
	config  control.Config
	storage string
}

// StartCluster runs one with so many compute nodes, in a new folder.
func StartCluster(t testing.TB, config control.Config, nodes int) *Cluster {
	t.Helper()
	c := &Cluster{t: t, config: config, storage: "file://" + t.TempDir(), Control: "127.0.0.1:0"}
	c.config.Memory, c.config.Log = 1<<30, zap.NewNop()
	c.StartControl()
	for range nodes {
		c.StartNode(time.Minute)
	}
	c.AwaitNodes(nodes)
	return c
}

// Folder returns the one that is the storage.
func (c *Cluster) Folder() string { return strings.TrimPrefix(c.storage, "file://") }

// StartControl starts a control node with an empty disk, at the address of the one before.
func (c *Cluster) StartControl() {
	c.t.Helper()
	bucket, err := object.Open(c.t.Context(), c.storage)
	Must(c.t, err)
	listener, err := new(net.ListenConfig).Listen(c.t.Context(), "tcp", c.Control)
	Must(c.t, err)
	config, scratch := c.config, vfs.Scratch(c.t.TempDir())
	config.Storage = &store.Shared{Bucket: bucket, Scratch: scratch}
	config.Host = &membership.Host{Identity: Identity(), Listener: listener, Storage: c.storage}
	c.Server, c.Control = StartIn(c.t, scratch, config), listener.Addr().String()
}

// AwaitNodes waits until the cluster has so many compute nodes.
func (c *Cluster) AwaitNodes(nodes int) {
	c.t.Helper()
	conn := c.Connect(c.t)
	defer func() { _ = conn.Close(context.Background()) }()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		got := conn.Run("SELECT COUNT(address) FROM sys.dm_pdw_nodes")
		if got == strconv.Itoa(nodes) {
			return
		}
		if time.Now().After(deadline) {
			c.t.Fatalf("the cluster has %s nodes, want %d", got, nodes)
		}
	}
}

// Node is a compute node.
type Node struct {
	*Link
	// Stop drains the node, for as long as it was given. The end of the test does so too.
	Stop func()
}

// StartNode starts a compute node with an empty disk. With no time to drain, stopping it is as killing it.
func (c *Cluster) StartNode(drainTime time.Duration) *Node {
	link := &Link{Listener: listen(c.t)}
	guest := &membership.Guest{Identity: Identity(), Listener: link, Control: c.Control, DrainTime: drainTime, Log: c.config.Log}
	node := control.Compute{Config: c.config, Data: c.t.TempDir()}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := guest.Run(ctx, node.Open); err != nil {
			c.t.Error(err)
		}
	})
	n := &Node{link, func() {
		cancel()
		running.Wait()
	}}
	c.t.Cleanup(n.Stop)
	return n
}

// Link is a listener whose connections can be broken.
type Link struct {
	net.Listener

	mu       sync.Mutex
	accepted []net.Conn
	isCut    bool
}

// Accept implements net.Listener.
func (l *Link) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case err != nil:
	case l.isCut:
		_ = conn.Close()
	default:
		l.accepted = append(l.accepted, conn)
	}
	return conn, err
}

// SetCut breaks the connections and each new one, or stops doing so.
func (l *Link) SetCut(isCut bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.isCut = isCut
	for _, conn := range l.accepted {
		_ = conn.Close()
	}
	l.accepted = nil
}
