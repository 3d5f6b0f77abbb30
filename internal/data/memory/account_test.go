package memory

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"mppd/internal/data/sqlerr"
)

func admit(t *testing.T, a *Account, workers int, weight float64) <-chan int {
	admitted := make(chan int, 1)
	go func() {
		got, _ := a.Admit(t.Context(), workers, weight)
		admitted <- got
	}()
	synctest.Wait()
	return admitted
}

func TestStepsGetTheWorkersThatThereIsRoomFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := NewPool(8 * WorkerBytes)
		var running []*Account
		var got []int
		for range 4 {
			running = append(running, pool.Open(0))
			got = append(got, <-admit(t, running[len(running)-1], 16, 1))
		}
		if want := []int{4, 2, 1, 1}; !slices.Equal(got, want) {
			t.Errorf("the steps got %v workers, want %v", got, want)
		}
		normal, important := admit(t, pool.Open(0), 1, 1), admit(t, pool.Open(0), 1, 2)
		running[3].Leave()
		synctest.Wait()
		if len(normal) != 0 || len(important) != 1 {
			t.Error("the one free place did not go to the more important request")
		}
		running[0].AwaitClient(func() { <-normal }, nil) // it would wait for ever if a stalled request kept its places
	})
}

func TestOneRequestGoesOnWhileThePoolIsOverdrawn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := NewPool(12 << 20)
		first, second, tiny := pool.Open(0), pool.Open(0), pool.Open(0)
		slab := first.Get(8 << 20)
		second.Get(8 << 20)
		tiny.Get(1 << 10)
		if err := first.Wait(t.Context()); err != nil || first.MustWait() || !second.MustWait() || tiny.MustWait() {
			t.Fatalf("only the second must wait (%v)", err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if err := second.Wait(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("the wait ended with %v", err)
		}
		time.AfterFunc(time.Second, func() { first.Put(slab) })
		if err := second.Wait(t.Context()); err != nil {
			t.Error(err)
		}
	})
}

// A step that was too small to need admission may need it to write its segments.
func TestRequestInTheQueueDoesNotLead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := NewPool(12 << 20)
		running, small := pool.Open(0), pool.Open(0)
		<-admit(t, running, 1, 1)
		running.Get(8 << 20)
		small.Get(8 << 20)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		err := small.Wait(ctx)
		queued := admit(t, small, 1, 1)
		if err := errors.Join(err, running.Wait(ctx)); err != nil {
			t.Errorf("each waits for the other: %v", err)
		}
		running.Leave()
		<-queued
	})
}

func TestOnlyARequestThatNeedsMoreThanThePoolFails(t *testing.T) {
	get := func(a *Account, size int) (err error) {
		defer sqlerr.Recover(&err)
		a.Get(size)
		return nil
	}
	pool := NewPool(3 << 20)
	first, second := pool.Open(0), pool.Open(1<<20)
	if err := errors.Join(get(first, 2<<20), get(second, 2<<20)); err != nil {
		t.Fatal(err)
	}
	if err := get(first, 2<<20); err == nil || sqlerr.From(err).Code != sqlerr.OutOfMemory {
		t.Errorf("got %v", err)
	}
}

func TestStalledMemoryIsReclaimedOnlyWhenOthersAreShort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := NewPool(16 << 20)
		stalled, reclaimed := pool.Open(0), make(chan struct{}, 1)
		stalled.Get(8 << 20)
		stalled.AwaitClient(func() {
			time.Sleep(time.Hour)
			if len(reclaimed) > 0 || pool.Open(0).HasRoomFor(4<<20) {
				t.Error("memory was reclaimed too early, or is not short")
			}
			<-reclaimed
		}, func() { reclaimed <- struct{}{} })
	})
}

func TestSlowClientHoldsUpNoOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := NewPool(WorkerBytes)
		slow := pool.Open(0)
		<-admit(t, slow, 1, 1)
		other := admit(t, pool.Open(0), 1, 1)
		for range 10 {
			slow.AwaitClient(func() { time.Sleep(stallTime / 5) }, nil)
		}
		if len(other) == 0 {
			t.Error("the slow request kept its place")
		}
		slow.Close()
	})
}
