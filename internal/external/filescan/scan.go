package filescan

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"mppd/internal/compute"
	"mppd/internal/compute/eval"
	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/external/format"
)

// A scan implements compute.FileScan.
//
// A few files are open at a time. Each has a goroutine that does the part of the reading that must
// go in order or that only waits, such as gunzipping or fetching a footer, and stays ahead of the workers.
type scan struct {
	*input
	demand compute.FileDemand
	// bounds is the latest that a worker has given.
	bounds atomic.Pointer[[]eval.Bounds]
	// passes says that rows of the latest row group passed the filters.
	passes atomic.Bool

	stop    context.CancelCauseFunc
	morsels chan morsel
	next    atomic.Int64 // the split to open
	feeders sync.WaitGroup
	drained atomic.Bool
}

// A morsel is run at most once, and then released.
type morsel struct {
	run     compute.FileMorsel
	release func()
}

// An input is a compute.FileInput that is ready to be read.
type input struct {
	*Source
	*compute.FileInput
	request *format.Request
	tally   *tally
}

func (r *Reader) newInput(ctx context.Context, from *compute.FileInput) *input {
	in := &input{Source: r.Source(ctx, from.Files), FileInput: from, tally: newTally(from.Files.Rejects)}
	in.request = &format.Request{Files: from.Files, Needed: make([]bool, len(from.Files.Columns)), Tally: in.tally}
	return in
}

// Scan implements compute.FileReader.
func (r *Reader) Scan(ctx context.Context, from *compute.FileInput, demand compute.FileDemand) (compute.FileScan, error) {
	const rowGroupsAhead = 8
	reading, stop := context.WithCancelCause(ctx)
	s := &scan{input: r.newInput(reading, from), demand: demand, stop: stop, morsels: make(chan morsel)}
	s.request.Zone = demand.Zone
	if err := s.openRejectLog(ctx); err != nil {
		stop(err)
		s.Source.Close()
		return nil, err
	}
	if from.Files.IsColumnar() { // a piece of text that has been cut must be run
		s.morsels = make(chan morsel, rowGroupsAhead)
	}
	// Where rows may be skipped, which of them are must not depend on the columns that a query uses.
	kernel.Fill(s.request.Needed, from.Files.SkipsRows())
	for _, column := range s.stored(slices.Concat(demand.Filtered, demand.Late)) {
		s.request.Needed[column] = true
	}
	s.bounds.Store(&demand.Bounds)
	s.passes.Store(len(demand.Filtered) == 0)
	s.startFeeders()
	return s, nil
}

// stored returns the places, among the columns that files store, of some of the scan's.
func (in *input) stored(columns []int) (positions []int) {
	for _, column := range columns {
		if source := in.Sources[column]; !source.IsConstant && !slices.Contains(positions, source.Position) {
			positions = append(positions, source.Position)
		}
	}
	return positions
}

func (s *scan) startFeeders() {
	var running atomic.Int64
	count := s.Concurrency(len(s.Splits))
	running.Store(int64(count))
	for range count {
		s.feeders.Go(func() {
			if err := s.feedSplits(); err != nil {
				s.stop(err)
			}
			if running.Add(-1) == 0 {
				close(s.morsels)
			}
		})
	}
}

func (s *scan) feedSplits() (err error) {
	defer sqlerr.Recover(&err)
	for err == nil && s.ctx.Err() == nil {
		i := int(s.next.Add(1)) - 1
		if i >= len(s.Splits) {
			break
		}
		if !s.excludesSplit(&s.Splits[i], *s.bounds.Load()) {
			err = s.feed(&s.Splits[i])
		}
	}
	return err
}

func (s *scan) excludesSplit(split *compute.Split, bounds []eval.Bounds) bool {
	return slices.ContainsFunc(bounds, func(b eval.Bounds) bool {
		source := s.Sources[b.Column]
		if !source.IsConstant || !s.Scan.Columns[b.Column].Type.AlwaysInt() {
			return false
		}
		value := split.Values[source.Position]
		return value.Null || b.Excludes(value.Int(), value.Int())
	})
}

// feed hands out the morsels of a file, which the last of them to finish closes.
func (s *scan) feed(split *compute.Split) error {
	f := s.open(split)
	defer f.release()
	if s.IsLoad {
		f.progress = s.demand.Progress
	}
	if s.Files.IsColumnar() {
		return s.feedGroups(f)
	}
	var stream vector.Stream
	err := f.guard(func() (err error) {
		stream, err = Formats[f.kind()].Read(&f.File, s.request)
		return err
	})
	for constants := s.constantsOf(split); err == nil; {
		var piece vector.Morsel
		err = f.guard(func() (err error) {
			piece, err = stream.Next()
			return err
		})
		run := func(scratch *vector.Arena, to compute.FileConsumer) error {
			return f.runPiece(piece, scratch, func(b *vector.Batch) error { return to.Consume(batchSegment{constants, b}) })
		}
		if piece == nil || !s.offer(f, run, func() {}) {
			break
		}
	}
	return err
}

func (s *scan) feedGroups(f *file) error {
	columnar, err := s.pair(f)
	if err != nil {
		return err
	}
	for _, number := range columnar.groupsInOrder() {
		g := columnar.rowGroup(number)
		if g.isExcluded(*s.bounds.Load()) {
			continue
		}
		s.readAhead(g)
		if !s.offer(f, func(scratch *vector.Arena, to compute.FileConsumer) error { return s.readGroup(scratch, g, to) }, g.release) {
			break
		}
	}
	return nil
}

// offer waits for room for a morsel of a file, and returns false if the scan ends first.
func (s *scan) offer(f *file, run compute.FileMorsel, release func()) bool {
	f.users.Add(1)
	m := morsel{run, func() {
		release()
		f.release()
	}}
	select {
	case s.morsels <- m:
		return true
	case <-s.ctx.Done():
		m.release()
		return false
	}
}

// Next implements compute.FileScan.
func (s *scan) Next() (compute.FileMorsel, error) {
	m, ok := <-s.morsels
	if !ok {
		s.drained.Store(s.ctx.Err() == nil)
		return nil, context.Cause(s.ctx)
	}
	return func(scratch *vector.Arena, to compute.FileConsumer) error {
		defer m.release()
		err := m.run(scratch, to)
		if err != nil && s.ctx.Err() != nil && sqlerr.From(err).Code == sqlerr.QueryCanceled { // by the failure of another file
			return context.Cause(s.ctx)
		}
		return err
	}, nil
}

// Close tests the share of rejected rows a last time, and saves them.
func (s *scan) Close() (warnings []*sqlerr.Error, err error) {
	s.stop(nil)
	s.feeders.Wait()
	for m := range s.morsels {
		m.release()
	}
	defer s.Source.Close()
	return s.tally.finish(s.drained.Load())
}
