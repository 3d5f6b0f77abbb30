package node

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"mppd/internal/compute"
	"mppd/internal/data/kernel"
	"mppd/internal/data/memory"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/step"
	"mppd/internal/store/cache"
)

var (
	number    = &expr.Column{ID: 1, Type: types.BigInt}
	firstTask = kernel.Mask{1}
)

// constant returns the share of a step that makes one row, for one later step to read.
func constant(stepNumber int, value int64) compute.Share {
	root := &plan.Values{Columns: []*expr.Column{number}, Tuples: [][]*expr.Expr{{expr.Const(types.BigInt, types.IntValue(value))}}}
	s := &step.Step{Number: stepNumber, Location: step.Control, Root: root, Columns: root.Columns, Move: step.Gather}
	return compute.Share{Step: s, Tasks: firstTask, Readers: 1}
}

// returning returns the share of a last step, which gives control the rows of another.
func returning(stepNumber, from int) compute.Share {
	root := &step.Receive{From: from, Columns: []*expr.Column{number}, Positions: []int{0}}
	s := &step.Step{Number: stepNumber, IsLast: true, Location: step.Control, Root: root, Columns: root.Columns, Move: step.Return}
	s.Receives, s.Needs = []*step.Receive{root}, []int{from}
	return compute.Share{Step: s, Tasks: firstTask}
}

// pulling makes a share also take the rows that the peer has of its step.
func pulling(share compute.Share) compute.Share {
	share.Wanted, share.Sources = firstTask, []compute.Peer{{Address: "peer"}}
	return share
}

// A listener is a control node that keeps what it is told.
type listener struct {
	compute.Control
	rows     []int64
	finished chan int
}

func (*listener) Started(int, time.Time)                 {}
func (*listener) Progress(int, int, compute.Work)        {}
func (l *listener) Finished(step int, _ *compute.Report) { l.finished <- step }

func (l *listener) Output() compute.Output {
	return compute.Receiver(func(a *vector.Arena, b *vector.Batch) error {
		for row := range b.Len {
			l.rows = append(l.rows, int64(b.Flat(a, 0).Value(row).Number.Lo))
		}
		return nil
	})
}

// newNode returns one that must have no memory in use once the query is released.
func newNode(t *testing.T, peer *Node) *Node {
	pool := memory.NewPool(1 << 28)
	n := New(Config{Pools: 1, Distributions: 1, Processors: 2, Memory: pool, Cache: cache.New(nil, pool, 1<<20), Reach: func(compute.Peer) compute.Node { return peer }})
	t.Cleanup(func() {
		n.Release(1)
		if pool.InUse() != 0 {
			t.Errorf("%d bytes are still in use", pool.InUse())
		}
	})
	return n
}

// start runs some shares, until they have ended or wait for a peer.
func start(ctx context.Context, n *Node, shares ...compute.Share) (*listener, <-chan error) {
	control, ended := &listener{finished: make(chan int, len(shares))}, make(chan error, 1)
	request := &compute.Request{Query: 1, Shares: shares, Grant: compute.Grant{Borrows: true, Weight: 1}}
	go func() { ended <- n.Run(ctx, request, control) }()
	synctest.Wait()
	return control, ended
}

func TestStepsGoOnWhileOneWaitsForAPeer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		peer := newNode(t, nil)
		control, ended := start(t.Context(), newNode(t, peer), pulling(constant(1, 10)), constant(2, 99), returning(3, 1))
		if len(control.finished) != 1 || <-control.finished != 2 {
			t.Fatal("the step that needs no peer was not the only one to finish")
		}
		late := constant(1, 20)
		late.Readers, late.Pullers = 0, 1
		_, peerEnded := start(t.Context(), peer, late)
		err := errors.Join(<-ended, <-peerEnded)
		if slices.Sort(control.rows); err != nil || !slices.Equal(control.rows, []int64{10, 20}) {
			t.Errorf("got %v and %v", control.rows, err)
		}
		if err := peer.Fetch(t.Context(), compute.Partitions{Query: 1, Step: 1, Distributions: firstTask}, nil); !errors.Is(err, compute.ErrGone) {
			t.Errorf("rows that were fetched and freed gave %v", err)
		}
	})
}

func TestLastStepEndsThoughAnUnreadOneIsReadyWithIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		unread, last := constant(1, 10), constant(2, 20)
		unread.Readers, last.Readers = 0, 0
		last.Step.IsLast, last.Step.Move = true, step.Return
		control, ended := start(t.Context(), newNode(t, nil), unread, last)
		if err := <-ended; err != nil || len(control.finished) != 2 || !slices.Equal(control.rows, []int64{20}) {
			t.Errorf("%d steps finished, with %v and %v", len(control.finished), control.rows, err)
		}
	})
}

func TestCancelEndsAWaitForAPeer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		control, ended := start(ctx, newNode(t, newNode(t, nil)), pulling(constant(1, 10)), returning(2, 1))
		cancel()
		if err := <-ended; !errors.Is(err, context.Canceled) || control.rows != nil {
			t.Errorf("got %v and %v", control.rows, err)
		}
	})
}
