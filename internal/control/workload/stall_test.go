package workload

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"mppd/internal/store/manifest"
)

// oneAtATime returns a ticket that runs, and two that are queued behind it.
func oneAtATime() (first, second, third *Ticket) {
	g := new(Governors).Of(1)
	g.adopt(manifest.CatalogVersion{}, "", nil)
	tickets, _ := offer(g, "xlargerc", 3)
	return tickets[0], tickets[1], tickets[2]
}

func expectRunning(t *testing.T, want *Ticket) {
	t.Helper()
	synctest.Wait()
	g := want.governor
	g.mu.Lock()
	defer g.mu.Unlock()
	if !slices.Equal(g.running, []*Ticket{want}) || g.used[want.ID] != want.Grant {
		t.Errorf("%v run with %v, want only %p with %v", g.running, g.used[want.ID], want, want.Grant)
	}
}

// stall leaves a ticket waiting to run again. The channel gets the outcome.
func stall(ctx context.Context, ticket *Ticket) <-chan error {
	ticket.BeginClientWait()
	time.Sleep(3 * stallInterval)
	resumed := make(chan error, 1)
	go func() { resumed <- ticket.EndClientWait(ctx) }()
	synctest.Wait()
	return resumed
}

func TestShortClientWaitsKeepThePlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, second, third := oneAtATime()
		defer second.Release()
		defer third.Release()
		for range 20 {
			first.BeginClientWait()
			time.Sleep(stallInterval * 9 / 10)
			expectRunning(t, first)
			if err := first.EndClientWait(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestStalledRequestResumesAheadOfNewOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, second, third := oneAtATime()
		resumed := stall(t.Context(), first)
		expectRunning(t, second)
		if len(resumed) > 0 {
			t.Error("the request went on without a place")
		}
		second.Release()
		expectRunning(t, first)
		if err := <-resumed; err != nil {
			t.Error(err)
		}
		first.Release()
		expectRunning(t, third)
	})
}

func TestWaitToResumeEndsOnCancel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, second, third := oneAtATime()
		ctx, cancel := context.WithCancel(t.Context())
		resumed := stall(ctx, first)
		cancel()
		if err := <-resumed; !errors.Is(err, context.Canceled) {
			t.Errorf("the wait ended with %v", err)
		}
		second.Release()
		expectRunning(t, third)
	})
}

func TestWaitToResumeEndsOnRelease(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, second, third := oneAtATime()
		resumed := stall(t.Context(), first)
		first.Release()
		if err := <-resumed; err != nil {
			t.Error(err)
		}
		second.Release()
		expectRunning(t, third)
	})
}
