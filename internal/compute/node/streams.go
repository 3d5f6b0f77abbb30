package node

import (
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// streams opens those of a step so that, while one stalls, the step keeps no memory from others. It implements compute.Streams.
type streams struct{ *stepRun }

func (s streams) Open(n *plan.Stream, need expr.Set, wanted []plan.WantedValues) (vector.Stream, error) {
	stream, err := s.control.Open(n, need, wanted)
	if _, isView := n.Source.(plan.SystemView); err != nil || isView {
		return stream, err
	}
	return watchedStream{stream, s.stepRun}, nil
}

type watchedStream struct {
	vector.Stream
	run *stepRun
}

func (s watchedStream) Next() (morsel vector.Morsel, err error) {
	var reclaim func()
	if s.run.operators.Writer != nil {
		reclaim = s.run.flushWriter
	}
	s.run.query.account.AwaitClient(func() { morsel, err = s.Stream.Next() }, reclaim)
	return morsel, err
}

// flushWriter writes short segments of the rows that are buffered.
func (r *stepRun) flushWriter() {
	r.flushMu.Lock()
	defer r.flushMu.Unlock()
	defer sqlerr.Recover(&r.flushErr)
	scratch := vector.NewArena(r.query.space.Memory)
	defer scratch.Release()
	for d := 0; d < r.node.Distributions && r.flushErr == nil; d++ {
		r.flushErr = r.operators.Writer.Flush(scratch, d)
	}
}
