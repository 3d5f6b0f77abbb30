package membership

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/zap"

	"mppd/internal/compute"
	"mppd/internal/control/dispatch"
	"mppd/internal/dms/transport"
)

var identity = sync.OnceValue(func() *transport.Identity {
	id, _ := transport.NewIdentity("the secret of the tests", "1") // only a short secret fails
	return id
})

func listen(t *testing.T, address string) net.Listener {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	return listener
}

func startHost(t *testing.T, address string) (*Host, *dispatch.Cluster) {
	h := &Host{Identity: identity(), Listener: listen(t, address), Storage: "s3://bucket"}
	cluster := h.Start(zap.NewNop(), 1, 6, func(func(compute.Peer) compute.Node) compute.Node { return nil })
	t.Cleanup(h.Close)
	return h, cluster
}

// A testGuest counts the nodes that it has opened and freed.
type testGuest struct {
	address       string
	opened, freed atomic.Int32
	stop          func()
}

// startGuest starts one whose storage fails to open so many times.
func startGuest(t *testing.T, h *Host, failures int) *testGuest {
	guest := &Guest{Identity: identity(), Listener: listen(t, "127.0.0.1:0"), Control: h.Listener.Addr().String(), DrainTime: time.Minute, Log: zap.NewNop()}
	g := &testGuest{address: guest.Listener.Addr().String()}
	open := func(_ context.Context, w Welcome, _ func(compute.Peer) compute.Node) (compute.Node, func(), error) {
		if w.Storage != "s3://bucket" || w.Distributions != 6 {
			t.Errorf("the welcome is %v", w)
		}
		if failures > 0 {
			failures--
			return nil, nil, errors.New("the storage does not answer")
		}
		g.opened.Add(1)
		return nil, func() { g.freed.Add(1) }, nil
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := guest.Run(ctx, open); err != nil {
			t.Error(err)
		}
	})
	g.stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(g.stop)
	return g
}

func awaitMembers(t *testing.T, cluster *dispatch.Cluster, want int) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); len(cluster.Roster().Addresses()) != want; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the members are %v, want %d", cluster.Roster().Addresses(), want)
		}
	}
}

func TestNodesJoinOnceTheyAreReadyAndLeaveWhenStopped(t *testing.T) {
	h, cluster := startHost(t, "127.0.0.1:0")
	first := startGuest(t, h, 0)
	awaitMembers(t, cluster, 1)
	second := startGuest(t, h, 2)
	awaitMembers(t, cluster, 2)
	if err := Probe(t.Context(), identity(), second.address); err != nil {
		t.Error(err)
	}
	first.stop()
	if left := cluster.Roster().Addresses(); len(left) != 1 || left[0] != second.address || first.freed.Load() != first.opened.Load() {
		t.Errorf("the members are %v, and the one that left freed %d nodes of %d", left, first.freed.Load(), first.opened.Load())
	}
}

func TestNodeJoinsTheNextControlNodeAfresh(t *testing.T) {
	h, cluster := startHost(t, "127.0.0.1:0")
	g := startGuest(t, h, 0)
	awaitMembers(t, cluster, 1)
	h.Close()
	_, cluster = startHost(t, h.Listener.Addr().String())
	awaitMembers(t, cluster, 1)
	if opened, freed := g.opened.Load(), g.freed.Load(); opened < 2 || freed != opened-1 {
		t.Errorf("it opened %d nodes, and freed %d", opened, freed)
	}
}
