package node

import (
	"context"
	"sync"

	"mppd/internal/compute/scheduling"
	"mppd/internal/store/cache"
)

// A warmer loads columns into the cache, with the processor time and the room that queries leave.
type warmer struct {
	cache     *cache.Cache
	scheduler *scheduling.Scheduler
	running   sync.WaitGroup

	mu       sync.Mutex
	jobs     [][]cache.Wanted
	stop     context.CancelFunc // nil unless it is running
	isClosed bool
}

// add queues a job, unless there are many. One that is dropped comes again with the next query that lacks its columns.
func (w *warmer) add(job []cache.Wanted) {
	const mostJobs = 16
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.isClosed || len(w.jobs) == mostJobs {
		return
	}
	w.jobs = append(w.jobs, job)
	if w.stop == nil {
		ctx, stop := context.WithCancel(context.Background())
		w.stop = stop
		w.running.Go(func() { w.run(ctx) })
	}
}

func (w *warmer) run(ctx context.Context) {
	const weight = 0.01
	for job := w.next(); job != nil; job = w.next() {
		// A failure is left for a scan to meet, if the segment has not simply been dropped.
		_ = w.scheduler.Run(ctx, 1, weight, func(ctx context.Context, _ int, worker scheduling.Worker) error {
			return w.load(ctx, worker, job)
		})
	}
}

// next returns nil once there is no job, and the warmer is then no longer running.
func (w *warmer) next() (job []cache.Wanted) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.jobs) == 0 {
		w.stop()
		w.jobs, w.stop = nil, nil
		return nil
	}
	job, w.jobs = w.jobs[0], w.jobs[1:]
	return job
}

func (w *warmer) load(ctx context.Context, worker scheduling.Worker, job []cache.Wanted) error {
	for _, wanted := range job {
		if ctx.Err() != nil || !w.cache.IsRoomy() {
			break
		}
		if err := w.cache.Warm(wanted, worker.Park); err != nil {
			return err
		}
		worker.Yield()
	}
	return nil
}

func (w *warmer) close() {
	w.mu.Lock()
	w.isClosed = true
	if w.stop != nil {
		w.stop()
	}
	w.mu.Unlock()
	w.running.Wait()
}
