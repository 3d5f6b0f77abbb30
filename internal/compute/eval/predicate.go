package eval

import (
	"math"
	"slices"

	"mppd/internal/compute/hashtable"
	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
)

// Conjunction is the AND of any number of predicates.
type Conjunction struct {
	terms    []Predicate
	bounders []bounder
	splitter Splitter // with no Context in a conjunction that is part of another
}

// Bounds is a range that a column must be in, unless it is NULL and Nulls is set.
type Bounds struct {
	Column   int
	Min, Max int64
	Nulls    bool
}

// Excludes reports whether no value from lo to hi is within the bounds.
func (b Bounds) Excludes(lo, hi int64) bool { return b.Min > b.Max || lo > b.Max || hi < b.Min }

// A bounder is a test that only values in some range of a column can pass.
type bounder interface{ bounds() (Bounds, bool) }

func (c compiler) conjunction(conditions []*expr.Expr) *Conjunction {
	and, ranges := &Conjunction{}, map[*expr.Column]*rangeTest{}
	for _, e := range conditions {
		if isRange(e) && ranges[e.Args[0].Column] != nil { // BETWEEN takes one pass
			ranges[e.Args[0].Column].add(c, e)
			continue
		}
		term := c.predicate(e)
		and.terms = append(and.terms, term)
		if o, ok := term.(*optional); ok {
			and.bounders = append(and.bounders, o.filter)
		}
		if leaf, ok := term.(*leaf); ok {
			if b, ok := leaf.tester.(bounder); ok {
				and.bounders = append(and.bounders, b)
			}
			if r, ok := leaf.tester.(*rangeTest); ok && e.Args[0].Op == expr.OpColumn {
				ranges[e.Args[0].Column] = r
			}
		}
	}
	return and
}

// Refine implements Predicate.
func (and *Conjunction) Refine(b *vector.Batch, mask kernel.Mask) error {
	if and.splitter.Context == nil {
		return and.refine(b, mask)
	}
	return and.splitter.refine(b, mask, and.refine)
}

func (and *Conjunction) refine(b *vector.Batch, mask kernel.Mask) error {
	for _, term := range and.terms {
		if err := term.Refine(b, mask); err != nil {
			return err
		}
	}
	return nil
}

// AppendBounds adds the ranges that the predicate confines columns to, as of now.
func (and *Conjunction) AppendBounds(dst []Bounds) []Bounds {
	for _, b := range and.bounders {
		if bounds, ok := b.bounds(); ok {
			dst = append(dst, bounds)
		}
	}
	return dst
}

// BoundsOn returns the bounds that no NULL is within. It numbers their columns by positions, which has one for each in the layout.
func (and *Conjunction) BoundsOn(positions []int) []Bounds {
	bounds := slices.DeleteFunc(and.AppendBounds(nil), func(b Bounds) bool { return b.Nulls })
	for i := range bounds {
		bounds[i].Column = positions[bounds[i].Column]
	}
	return bounds
}

func (c compiler) predicate(e *expr.Expr) Predicate {
	if entries, inner := c.entries(e); entries != nil {
		return &codedPredicate{entries: entries, inner: inner.predicate(e)}
	}
	switch e.Op {
	case expr.OpAnd:
		return c.conjunction(e.Args)
	case expr.OpOr:
		or := disjunction{arena: c.Scratch}
		for _, arm := range e.Args {
			or.arms = append(or.arms, c.predicate(arm))
		}
		return or
	}
	l := &leaf{arena: c.Scratch, tester: c.test(e), uses: c.uses(e), sweepAbove: sweepAbove(e)}
	if filter, ok := l.tester.(*keyFilter); ok {
		return &optional{leaf: l, filter: filter}
	}
	return l
}

// sweepAbove returns n such that, when more than one row in n is still wanted,
// testing all rows with SIMD is quicker than picking those out.
func sweepAbove(e *expr.Expr) int {
	costly := func(e *expr.Expr) bool { return e.Op != expr.OpConst && !e.Type.AlwaysInt() }
	switch {
	case e.MayFail():
		return 0
	case e.Op == expr.OpLike || e.Op == expr.OpNot && e.Args[0].Op == expr.OpLike:
		return 3
	case e.Any(costly):
		return 0
	case e.Op == expr.OpKeyFilter || e.Op == expr.OpIn:
		return 3
	case isRange(e):
		return 8 * kernel.Lanes()
	}
	return 2 * kernel.Lanes()
}

type disjunction struct {
	arena *vector.Arena
	arms  []Predicate
}

func (or disjunction) Refine(b *vector.Batch, mask kernel.Mask) error {
	failed, passed := copyOf(or.arena, mask), or.arena.Mask(b.Len)
	for _, arm := range or.arms {
		copy(passed, failed)
		if err := arm.Refine(b, passed); err != nil {
			return err
		}
		failed.AndNot(passed)
	}
	mask.AndNot(failed)
	return nil
}

// A tester finds, among all rows, those where a condition is true and those where it is NULL (nil if none).
type tester interface {
	test(b *vector.Batch) (holds, unknown kernel.Mask, err error)
}

// A leaf makes a Predicate of a tester.
type leaf struct {
	arena *vector.Arena
	tester
	uses       []int
	sweepAbove int
}

func (l *leaf) Refine(b *vector.Batch, mask kernel.Mask) error {
	wanted := mask.Count()
	if wanted == 0 {
		return nil
	}
	if wanted == b.Len || wanted*l.sweepAbove > b.Len {
		holds, _, err := l.test(b)
		if err == nil {
			mask.And(holds)
		}
		return err
	}
	defer l.arena.Rewind(l.arena.Mark())
	holds, _, err := l.test(narrowed(l.arena, b, l.uses, l.arena.Where(mask)))
	if err == nil {
		mask.Keep(holds)
	}
	return err
}

// optional is a key filter, which only saves work. It rests for a while whenever it finds that it drops few rows.
type optional struct {
	*leaf
	filter  *keyFilter
	resting int
	// tested and passed count the rows since it last judged itself.
	tested, passed int
}

func (o *optional) Refine(b *vector.Batch, mask kernel.Mask) error {
	const rest, trial = 15, 256
	o.resting--
	if o.resting >= 0 || o.filter.set() == nil {
		return nil
	}
	o.tested += mask.Count()
	err := o.leaf.Refine(b, mask)
	o.passed += mask.Count()
	if o.tested < trial {
		return err
	}
	if o.passed > o.tested*3/4 {
		o.resting = rest
	}
	o.tested, o.passed = 0, 0
	return err
}

type keyFilter struct {
	*Context
	number, position int
}

func (f *keyFilter) set() *hashtable.KeySet { return f.KeyFilters[f.number] }

func (f *keyFilter) test(b *vector.Batch) (holds, unknown kernel.Mask, err error) {
	return f.set().Test(f.Scratch, b.Fetch(f.Scratch, f.position)), nil, nil
}

func (f *keyFilter) bounds() (Bounds, bool) {
	if s := f.set(); s != nil {
		return Bounds{f.position, s.Min, s.Max, s.Nulls}, true
	}
	return Bounds{}, false
}

// A rangeTest is one or more comparisons of the same integers with constants.
type rangeTest struct {
	arena   *vector.Arena
	operand Expr
	ops     []keys.Op
	limits  []*constant
}

func isRange(e *expr.Expr) bool {
	return e.Op == expr.OpCompare && e.Comparison != keys.NotEqual && e.Args[0].Type.AlwaysInt() && e.Args[1].IsInvariant()
}

func (r *rangeTest) add(c compiler, e *expr.Expr) {
	r.ops, r.limits = append(r.ops, e.Comparison), append(r.limits, &constant{Context: c.Context, source: e.Args[1]})
}

// span returns the values that pass, and whether a NULL limit makes the test unknown for all.
func (r *rangeTest) span() (lo, hi int64, null bool, err error) {
	lo, hi = math.MinInt64, math.MaxInt64
	for i, op := range r.ops {
		switch limit, err := r.limits[i].get(); {
		case err != nil || limit.Null:
			return 1, 0, true, err
		case limit.Number.IsInt64():
			from, to := op.Range(limit.Int())
			lo, hi = max(lo, from), min(hi, to)
		case !op.Holds(-limit.Number.Sign()): // the limit is beyond every value
			lo, hi = 1, 0
		}
	}
	return lo, hi, false, nil
}

func (r *rangeTest) test(b *vector.Batch) (holds, unknown kernel.Mask, err error) {
	lo, hi, null, err := r.span()
	if err != nil || null {
		return r.arena.NoRows(b.Len), r.arena.AllRows(b.Len), err
	}
	v, err := r.operand.Eval(b)
	if err != nil {
		return nil, nil, err
	}
	holds = r.arena.Mask(b.Len)
	if lo <= v.Min && v.Max <= hi {
		holds.Fill(b.Len)
	} else {
		kernel.InRange(holds, v.Integers(), lo, hi)
	}
	return holds, withoutNulls(r.arena, holds, v), nil
}

func (r *rangeTest) bounds() (Bounds, bool) {
	c, ok := r.operand.(column)
	lo, hi, _, err := r.span()
	return Bounds{Column: c.position, Min: lo, Max: hi}, ok && err == nil
}
