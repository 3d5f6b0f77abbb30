package operator

import (
	"slices"

	"mppd/internal/compute/eval"
	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/step"
)

func (pl *Pipeline) values(n *plan.Values, need []*expr.Column, out Consumer) producer {
	positions, source := eval.Positions(n.Columns, need...), pl.newSlot()
	return func() error {
		return pl.morsels(source, min(len(n.Tuples), 1), func(int) error {
			rows := pl.Scratch.Batch(len(n.Tuples), len(need))
			for i, position := range positions {
				t := need[i].Type
				column := vector.NewBuilder(pl.Lasting, t.Class(), len(n.Tuples))
				for _, tuple := range n.Tuples {
					value, err := pl.Value(tuple[position])
					if err != nil {
						return err
					}
					mark := pl.Scratch.Mark()
					column.AppendValue(pl.Scratch, t, value)
					pl.Scratch.Rewind(mark)
				}
				rows.Columns[i] = vector.Column{Vector: column.Vector()}
			}
			return pl.emit(rows, out)
		})
	}
}

// received returns the rows that a Receive has for the current task.
func (pl *Pipeline) received(n *step.Receive) []dms.Chunk {
	exchange := pl.step.Inputs[n.From]
	if n.Shared {
		return exchange.Partition(0)
	} else if n.InTurn {
		return exchange.All()
	}
	return exchange.Partition(pl.Distribution())
}

// roomFor returns the room to start with for so many columns of all the rows of a node: a guess, unless they wait in an exchange.
func (pl *Pipeline) roomFor(node plan.Node, columns int, guess vector.Capacity) vector.Capacity {
	if r, ok := node.(*step.Receive); ok {
		guess = vector.Capacity{}
		for _, chunk := range pl.received(r) {
			guess.Rows += chunk.Rows
		}
	}
	if !pl.step.Space.Memory.HasRoomFor(guess.Rows * 8 * columns) {
		return vector.Capacity{}
	}
	return guess
}

func receivedPositions(n *step.Receive, need []*expr.Column) []int {
	positions := make([]int, len(need))
	for i, c := range need {
		positions[i] = n.Position(c)
	}
	return positions
}

func (pl *Pipeline) receive(n *step.Receive, need []*expr.Column, out Consumer) producer {
	positions, source := receivedPositions(n, need), pl.newSlot()
	return func() error {
		chunks := pl.received(n)
		return pl.morsels(source, len(chunks), func(i int) error {
			b, err := chunks[i].Load(pl.Scratch)
			if err != nil {
				return err
			}
			return out(b.Project(pl.Scratch, positions))
		})
	}
}

func (pl *Pipeline) stream(n *plan.Stream, need []*expr.Column, out Consumer) producer {
	out, source := pl.projecting(n.Columns, need, out), pl.newSlot()
	next := func(s *state) (_ vector.Morsel, err error) {
		s.streamMu.Lock()
		defer s.streamMu.Unlock()
		if err = pl.ctx.Err(); err == nil && s.stream == nil {
			s.stream, err = pl.step.Streams.Open(n, expr.SetOf(need...), pl.wantedValues(n))
		}
		if err != nil {
			return nil, err
		}
		return s.stream.Next()
	}
	return func() (err error) {
		s := pl.stateIn(pl.task, source)
		for mark := pl.Scratch.Mark(); err == nil; pl.Scratch.Rewind(mark) {
			var piece vector.Morsel
			pl.worker.Park(func() { piece, err = next(s) })
			if piece == nil {
				break
			}
			err = piece(pl.Scratch, out)
		}
		return err
	}
}

// wantedValues returns what a stream's hints come to, now that parameters and key filters are known.
func (pl *Pipeline) wantedValues(n *plan.Stream) (wanted []plan.WantedValues) {
	for i, c := range n.Columns {
		if r := plan.Restrict(n.Hints, c); r != nil {
			wanted = append(wanted, plan.WantedValues{Column: i, Set: r.Values(pl.Value)})
		}
	}
	for _, hint := range n.Hints {
		if hint.Op == expr.OpKeyFilter && pl.KeyFilters[hint.Index] != nil {
			set := pl.KeyFilters[hint.Index]
			from, to := keys.Point(keys.CellOf(types.IntValue(set.Min))), keys.Point(keys.CellOf(types.IntValue(set.Max)))
			wanted = append(wanted, plan.WantedValues{
				Column: slices.Index(n.Columns, hint.Args[0].Column), Set: []keys.Interval{{From: from.From, To: to.To}},
			})
		}
	}
	return wanted
}
