package operator

import (
	"slices"

	"mppd/internal/compute/eval"
	"mppd/internal/compute/hashtable"
	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// A join probes the index of its right side with each batch of its left. With
// no keys every pair is a candidate, which makes it a nested loop too.
type join struct {
	*Pipeline
	node     *plan.Join
	keys     []eval.Expr
	ranges   *rangeSearch
	residual *eval.Conjunction // nil if the keys are the whole condition
	test     eval.Expr         // of a Mark join, unless a match is enough
	// keyIsTest says that the one key is a Mark join's test, so that a NULL key makes the mark NULL.
	keyIsTest bool
	// checked is the columns of residual and test, and output those to send on.
	checked, output pairing
	out             Consumer

	side         *buildSide
	prober       hashtable.Prober
	matchedRight kernel.Mask
	leftTypes    []types.Type
	diverted     *partitions // takes the left rows while the right side is spilled
}

// A pairing picks columns from both sides of a join.
type pairing struct {
	left, right []int
	columns     []*expr.Column
}

func newPairing(wanted expr.Set, left, right []*expr.Column) pairing {
	fromLeft, fromRight := wanted.Within(left), wanted.Within(right)
	return pairing{eval.Positions(left, fromLeft...), eval.Positions(right, fromRight...), slices.Concat(fromLeft, fromRight)}
}

func (pl *Pipeline) join(n *plan.Join, need []*expr.Column, out Consumer) producer {
	j := &join{Pipeline: pl, node: n}
	keys, rest := n.Keys()
	checks := rest
	if n.Test != nil && !n.Test.Equal(expr.True) {
		left, right, separable := n.Test.Sides(n.UsedSides())
		if j.keyIsTest = separable && n.Test.IsEquality() && len(n.On) == 0; j.keyIsTest {
			keys = []plan.Key{{Left: left, Right: right}}
		} else {
			checks = append(slices.Clone(rest), n.Test)
		}
	}
	wanted, checked := expr.SetOf(need...), expr.Uses(checks...)
	left, right := inputOf(n, 0, need), wanted.With(checked...).Within(n.Right.Output())
	for _, key := range keys {
		j.keys = append(j.keys, pl.Compile(key.Left, left))
	}
	j.leftTypes = expr.ColumnTypes(left)
	j.checked, j.output = newPairing(checked, left, right), newPairing(wanted, left, right)
	if len(rest) > 0 {
		j.residual = pl.CompilePredicate(rest, j.checked.columns)
	}
	if len(checks) > len(rest) {
		j.test = pl.Compile(n.Test, j.checked.columns)
	}
	if n.Kind == plan.Mark {
		j.output.columns = append(j.output.columns, n.Mark)
	}
	j.out = pl.projecting(j.output.columns, need, out)
	builder, probe := pl.newBuilder(n, keys, right), pl.compile(n.Left, left, j.probe)
	j.ranges = pl.newRangeSearch(n, left, right)
	builder.ranges = j.ranges
	return func() error { return j.run(builder, probe) }
}

func (j *join) run(b *builder, probe producer) (err error) {
	if j.side, err = b.get(); err != nil || !j.side.hasRows && j.node.Kind.DropsUnmatchedLeft() {
		return err
	}
	switch tracksRight := j.node.Kind.TracksRight(); {
	case j.side.spilled != nil && tracksRight: // one pipeline does it all
		return j.morsels(b.slot, 1, func(int) error { return j.runSpilled(b, probe) })
	case j.side.spilled != nil:
		return j.runSpilled(b, probe)
	case tracksRight:
		return j.against(j.stateIn(j.task, b.slot), probe)
	}
	return probe()
}

// against runs the left side against j.side. The last of the pipelines that share a state then sends the right rows that are due.
func (j *join) against(s *state, probe producer) error {
	kind := j.node.Kind
	if !kind.TracksRight() {
		return probe()
	}
	a, rows := j.Scratch, j.side.rows
	defer a.Rewind(a.Mark())
	isLast, err := s.input.pass(func() error {
		j.matchedRight = a.NoRows(rows.Len)
		err := probe()
		s.addMatched(j.matchedRight)
		return err
	})
	if !isLast {
		return err
	}
	if kind != plan.RightSemi {
		s.matched.Not(rows.Len)
	}
	return j.emit(rows.Project(a, j.output.right).Filter(a, s.matched), func(right *vector.Batch) error {
		return j.out(beside(a, j.nulls(j.output.columns[:len(j.output.left)], right.Len), right))
	})
}

func (s *state) addMatched(rows kernel.Mask) {
	s.input.mu.Lock()
	defer s.input.mu.Unlock()
	if s.matched == nil {
		s.matched = make(kernel.Mask, len(rows))
	}
	s.matched.Or(rows)
}

func (j *join) nulls(columns []*expr.Column, n int) *vector.Batch {
	b := j.Scratch.Batch(n, len(columns))
	for i, c := range columns {
		b.Columns[i] = vector.Column{Vector: vector.Repeat(j.Scratch, c.Type, types.Null, n)}
	}
	return b
}

// pairs returns some columns for the given rows of each side.
func (j *join) pairs(p pairing, b *vector.Batch, left, right []int32) *vector.Batch {
	a := j.Scratch
	probing := b.Project(a, p.left)
	if !j.isSequence(left, b.Len) {
		probing = probing.Select(a, a.Pick(left))
	}
	return beside(a, probing, j.side.rows.Project(a, p.right).Select(a, a.Pick(right)))
}

// isSequence reports whether each of n rows matched once and in order, as with a foreign key.
func (j *join) isSequence(rows []int32, n int) bool {
	if len(rows) != n || j.side.index.MatchesOnce() {
		return len(rows) == n
	}
	for i, row := range rows {
		if int(row) != i {
			return false
		}
	}
	return true
}

// outcome is what is known so far of each row of a left batch.
type outcome struct {
	matched kernel.Mask
	unknown kernel.Mask // a Mark join's test was NULL
	settled kernel.Mask // further matches make no difference
}

func (j *join) newOutcome(rows int) outcome {
	a := j.Scratch
	o := outcome{a.NoRows(rows), a.NoRows(rows), a.NoRows(rows)}
	if kind := j.node.Kind; kind == plan.Semi || kind == plan.Anti || kind == plan.Mark {
		o.settled = o.matched
	}
	return o
}

func (j *join) probe(b *vector.Batch) error {
	if j.diverted != nil {
		return j.divert(b)
	}
	keys, err := eval.Batch(j.Scratch, j.keys, b)
	if err != nil {
		return err
	}
	o := j.newOutcome(b.Len)
	if err := j.match(b, keys, o); err != nil {
		return err
	}
	return j.finish(b, keys, o)
}

// match handles all the pairs that a left batch makes with j.side.
func (j *join) match(b, keys *vector.Batch, o outcome) error {
	a, kind := j.Scratch, j.node.Kind
	if kind.TracksRight() {
		clear(o.settled) // what settled a row against one stretch of the right side says nothing of the next
	}
	search := j.search(b, keys)
	for mark := a.Mark(); !search.Done(); a.Rewind(mark) {
		if err := j.Checkpoint(); err != nil {
			return err
		}
		left, right := search.Next()
		if err := j.take(b, left, right, o); err != nil {
			return err
		}
		if kind != plan.Inner {
			search.Drop(o.settled)
		}
	}
	return nil
}

// take handles some pairs of rows whose keys are equal.
func (j *join) take(b *vector.Batch, left, right []int32, o outcome) error {
	if j.residual != nil && len(left) > 0 {
		passed := j.Scratch.AllRows(len(left))
		if err := j.residual.Refine(j.pairs(j.checked, b, left, right), passed); err != nil {
			return err
		}
		left, right = hashtable.KeepPairs(j.Scratch, left, right, passed)
	}
	switch kind := j.node.Kind; {
	case len(left) == 0:
		return nil
	case j.test != nil:
		return j.applyTest(j.pairs(j.checked, b, left, right), left, o)
	case kind == plan.Semi || kind == plan.Anti || kind == plan.Mark:
		j.noteMatched(o, left, b.Len)
		return nil
	case kind == plan.RightSemi || kind == plan.RightAnti:
		for i, row := range right {
			// Whichever left row got here first will match all that this one would.
			o.settled.SetIf(int(left[i]), j.residual == nil && j.matchedRight.Has(int(row)))
			j.matchedRight.Set(int(row))
		}
		return nil
	case kind == plan.Single:
		before := o.matched.Count()
		setAll(o.matched, left)
		if o.matched.Count() != before+len(left) {
			return sqlerr.New(sqlerr.CardinalityViolation, "a subquery used as a value returned more than one row")
		}
	case kind.PadsRight():
		j.noteMatched(o, left, b.Len)
	}
	if j.node.Kind.TracksRight() {
		setAll(j.matchedRight, right)
	}
	return j.out(j.pairs(j.output, b, left, right))
}

func (j *join) noteMatched(o outcome, left []int32, n int) {
	if j.isSequence(left, n) {
		o.matched.Fill(n)
	} else {
		setAll(o.matched, left)
	}
}

func setAll(mask kernel.Mask, rows []int32) {
	for _, row := range rows {
		mask.Set(int(row))
	}
}

func (j *join) applyTest(pairs *vector.Batch, left []int32, o outcome) error {
	v, err := eval.Flat(j.Scratch, j.test, pairs)
	if err != nil {
		return err
	}
	for i, row := range left {
		o.unknown.SetIf(int(row), v.IsNull(i))
		o.matched.SetIf(int(row), !v.IsNull(i) && v.Ints[i] != 0)
	}
	return nil
}

// finish sends the left rows that are due once all their matches are known.
func (j *join) finish(b, keys *vector.Batch, o outcome) error {
	a, kind := j.Scratch, j.node.Kind
	left := b.Project(a, j.output.left)
	switch {
	case kind == plan.Semi:
		return j.sendRows(left, o.matched, j.out)
	case kind == plan.Mark:
		if j.keyIsTest && j.side.hasNullKey {
			o.unknown.Fill(b.Len)
		} else if j.keyIsTest && j.side.hasRows {
			o.unknown = keys.Fetch(a, 0).NullRows(a)
		}
		o.unknown.AndNot(o.matched)
		return j.out(beside(a, left, a.BatchOf(b.Len, eval.Truth(a, o.matched, o.unknown, b.Len))))
	case kind == plan.Anti || kind.PadsRight():
		o.matched.Not(b.Len)
		return j.sendRows(left, o.matched, func(left *vector.Batch) error {
			return j.out(beside(a, left, j.nulls(j.output.columns[len(j.output.left):], left.Len)))
		})
	}
	return nil
}
