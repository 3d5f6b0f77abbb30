package remote

import (
	"slices"

	"mppd/internal/compute/eval"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// A stream is opened and read on the control node, and crosses a morsel at a time, with only the columns that are needed.

func (p *controlProxy) Open(n *plan.Stream, need expr.Set, wanted []plan.WantedValues) (vector.Stream, error) {
	operator := slices.Index(slices.Collect(plan.All(p.step.Root)), plan.Node(n))
	return &streamProxy{p.callbacks, morselCallback{operator, eval.Positions(n.Columns, need...), wanted}, len(n.Columns)}, nil
}

type streamProxy struct {
	callbacks
	next  morselCallback
	width int
}

func (s *streamProxy) Next() (vector.Morsel, error) {
	r, err := s.ask(s.next)
	if err != nil || r.AtEnd {
		return nil, err
	}
	return func(scratch *vector.Arena, emit func(*vector.Batch) error) error {
		for _, chunk := range r.Chunks {
			mark := scratch.Mark()
			needed, err := dms.Decode(scratch, chunk)
			if err != nil {
				return err
			}
			rows := scratch.Batch(needed.Len, s.width)
			clear(rows.Columns)
			for i, position := range s.next.Columns {
				rows.Columns[position] = needed.Columns[i]
			}
			if err := emit(rows); err != nil {
				return err
			}
			scratch.Rewind(mark)
		}
		return nil
	}, nil
}

type morselCallback struct {
	Operator int // in the order of plan.All
	Columns  []int
	Wanted   []plan.WantedValues
}

func (m morselCallback) answer(c *caller) (r reply) {
	n, _ := slices.Collect(plan.All(c.step.Root))[m.Operator].(*plan.Stream)
	need := make([]*expr.Column, len(m.Columns))
	for i, position := range m.Columns {
		need[i] = n.Columns[position]
	}
	morsel, err := c.nextMorsel(m.Operator, n, need, m.Wanted)
	if err != nil || morsel == nil {
		r = c.fail(err)
		r.AtEnd = true
		return r
	}
	a := vector.NewArena(c.memory)
	defer a.Release()
	err = morsel(a, func(rows *vector.Batch) error {
		r.Chunks = append(r.Chunks, slices.Clone(dms.Encode(a, expr.ColumnTypes(need), rows.Project(a, m.Columns))))
		return nil
	})
	r.Err = c.fail(err).Err
	return r
}

func (c *caller) nextMorsel(operator int, n *plan.Stream, need expr.Set, wanted []plan.WantedValues) (vector.Morsel, error) {
	c.streamsMu.Lock()
	defer c.streamsMu.Unlock()
	if c.streams[operator] == nil {
		stream, err := c.control.Open(n, need, wanted)
		if err != nil {
			return nil, err
		}
		if c.streams == nil {
			c.streams = map[int]vector.Stream{}
		}
		c.streams[operator] = stream
	}
	return c.streams[operator].Next()
}
