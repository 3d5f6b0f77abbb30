package compute

import (
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"
)

func TestProcessorGoesToTheWorkerFurthestBehind(t *testing.T) {
	n := &node{processors: 1}
	long := &worker{node: n, weight: 1, clock: time.Minute}
	long.acquire()
	var order []time.Duration
	var wg sync.WaitGroup
	for i, clock := range []time.Duration{time.Second, 0, time.Millisecond} {
		wg.Go(func() {
			w := &worker{node: n, weight: 1, clock: clock}
			w.acquire()
			order = append(order, clock)
			w.release()
		})
		for int(n.waiting.Load()) <= i {
			runtime.Gosched()
		}
	}
	long.Yield()
	if want := []time.Duration{0, time.Millisecond, time.Second}; !slices.Equal(order, want) {
		t.Errorf("the workers that ran before the long one went on had clocks %v, want %v", order, want)
	}
	long.release()
	wg.Wait()
}
