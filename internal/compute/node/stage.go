package node

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"mppd/internal/compute"
	"mppd/internal/compute/scheduling"
	"mppd/internal/data/vector"
)

// lookahead bounds how far a node runs ahead of its first unfinished step, and so the rows that wait for their readers.
const lookahead = 16

// A stage is one request, while it runs.
type stage struct {
	*compute.Request
	node    *Node
	query   *query
	control compute.Control

	unfinished []*stepRun
	pulls      sync.WaitGroup
	pulled     chan error // has the outcome of each pull that has ended
}

// run starts each step once its inputs are ready. The rows of other nodes come in meanwhile.
func (s *stage) run(ctx context.Context) error {
	s.expectOutputs()
	defer s.pulls.Wait()
	if s.pulled != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
	}
	for s.dropFinished(); len(s.unfinished) > 0; s.dropFinished() {
		if err := s.advance(ctx); err != nil {
			return err
		}
	}
	return nil
}

// advance takes the outcome of a pull, or else runs what is ready, or else waits for a pull.
func (s *stage) advance(ctx context.Context) error {
	if len(s.pulled) > 0 {
		return <-s.pulled
	}
	if wave := s.nextWave(ctx); wave != nil {
		return s.runWave(ctx, wave)
	}
	if s.unfinished[0].isFinished.Load() {
		return nil
	}
	select {
	case err := <-s.pulled:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *stage) expectOutputs() {
	q := s.query
	for i := range s.Shares {
		share := &s.Shares[i]
		r := &stepRun{stage: s, Share: share}
		if share.Tasks != nil {
			r.needed = q.needed(share.Step)
		}
		if !share.Step.IsLast {
			r.output = q.output(share.Step.Number)
			r.output.expect(share)
			q.inputs = vector.GrowTo(nil, q.inputs, share.Step.Number+1, nil)
		}
		if share.Sources != nil && s.pulled == nil {
			s.pulled = make(chan error, len(s.Shares))
		}
		s.unfinished = append(s.unfinished, r)
	}
}

func (s *stage) dropFinished() {
	for len(s.unfinished) > 0 && s.unfinished[0].isFinished.Load() {
		s.unfinished[0], s.unfinished = nil, s.unfinished[1:]
	}
}

// nextWave starts the first step that is ready, and any small ones that can run beside it. It returns those with tasks to run.
func (s *stage) nextWave(ctx context.Context) (wave []*stepRun) {
	for _, r := range s.unfinished[:min(lookahead, len(s.unfinished))] {
		if r.isStarted || !r.isReady() || r.Tasks != nil && wave != nil && !s.mayRunTogether(wave[0], r) {
			continue
		}
		r.isStarted, r.report.Start = true, time.Now()
		if r.Sources != nil {
			s.pulls.Go(func() { s.pulled <- r.pull(ctx) })
		}
		if r.Tasks != nil {
			wave = append(wave, r)
		}
	}
	return wave
}

// mayRunTogether reports whether a step should join the wave that another leads. A large one keeps all the workers busy
// by itself, and the last of a query may wait for its client.
func (s *stage) mayRunTogether(first, other *stepRun) bool {
	const rowsPerProcessor = 1 << 18
	processors := s.node.scheduler.Processors()
	return processors > 1 && !other.Step.IsLast && s.query.space.Memory.HasHeadroom() && !first.readsStream() && !other.readsStream() &&
		other.inputRows() < float64(processors*rowsPerProcessor)
}

// runWave runs some steps on one set of workers. Each worker starts on a different step, and then helps with the others.
func (s *stage) runWave(ctx context.Context, wave []*stepRun) error {
	defer s.query.account.Leave()
	defer func() {
		for _, r := range wave {
			r.release()
		}
	}()
	workers := 0
	for _, r := range wave {
		if err := r.prepare(ctx); err != nil {
			return err
		}
		workers += r.mostWorkers
	}
	var arrivals atomic.Int32
	err := s.schedule(ctx, workers, func(ctx context.Context, home int, w scheduling.Worker) error {
		first := int(arrivals.Add(1)) - 1
		for i := range wave {
			if err := wave[(first+i)%len(wave)].help(ctx, home, w); err != nil {
				return err
			}
		}
		return nil
	})
	if r := wave[0]; r.Step.IsLast {
		return r.finishLast(ctx, err)
	}
	return err
}

// schedule runs work on as many workers as memory allows, up to so many. With none it runs on the caller's goroutine, unadmitted.
func (s *stage) schedule(ctx context.Context, workers int, work func(ctx context.Context, home int, w scheduling.Worker) error) (err error) {
	account, scheduler := s.query.account, s.node.scheduler
	if workers > 0 {
		workers, err = account.Admit(ctx, min(workers, scheduler.Processors()), s.Grant.Weight)
	}
	if err != nil {
		return err
	}
	return scheduler.Run(ctx, workers, s.Grant.Weight, func(ctx context.Context, home int, w scheduling.Worker) error {
		return work(ctx, home, scheduling.Throttled(ctx, w, account))
	})
}
