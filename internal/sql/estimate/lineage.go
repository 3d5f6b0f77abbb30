package estimate

import (
	"cmp"
	"math"
	"slices"

	"mppd/internal/data/keys"
	"mppd/internal/data/list"
	"mppd/internal/data/types"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// A lineage is the column of a scan that another column takes its values from, unchanged.
type lineage struct {
	scan     *plan.Scan
	position int
	// isGrouped says that each value now has one row, or a few, however many it had in the scan.
	isGrouped bool
}

func (c lineage) id() schema.ColumnID { return c.scan.Table.Columns[c.position].ID }

// trace notes the origins of the columns that a node defines.
func (est *Estimator) trace(node plan.Node) {
	inherit := func(columns, from []*expr.Column) {
		for i, c := range columns {
			est.lineages[c], est.formulas[c] = est.lineages[from[i]], est.formulas[from[i]]
		}
	}
	switch n := node.(type) {
	case *plan.Scan:
		for i, c := range n.Columns {
			est.lineages[c] = lineage{scan: n, position: i}
		}
	case *plan.CTEScan:
		inherit(n.Columns, n.Source.Columns)
	case *plan.Union:
		largest := slices.MaxFunc(n.Branches, func(a, b plan.Branch) int { return cmp.Compare(Rows(a.Input), Rows(b.Input)) })
		inherit(n.Columns, largest.Columns)
	case *plan.Compute:
		for _, d := range n.Definitions {
			est.lineages[d.Column] = est.lineages[d.Value.Column]
			est.noteFormula(d.Column, d.Value)
		}
	case *plan.Aggregate:
		for _, key := range n.GroupBy {
			from := est.lineages[key]
			from.isGrouped = true
			est.lineages[key] = from
		}
		for _, a := range n.Aggregates {
			if a.Function.IgnoresRepeats && a.Arg.Type == a.Result.Type { // as do those that pick one of the values
				est.noteFormula(a.Result, a.Arg)
			}
		}
	}
}

// Groups estimates the distinct values of a key in so many rows. Columns of one table
// tend to depend on each other, so each after the most varied counts for less and less.
func (est *Estimator) Groups(key []*expr.Column, rows float64) float64 {
	key = slices.Clone(key)
	slices.SortStableFunc(key, func(a, b *expr.Column) int { return cmp.Compare(est.domain(b.Ref()), est.domain(a.Ref())) })
	domain := 1.0
	for len(key) > 0 {
		scan := est.lineages[key[0]].scan
		var own []*expr.Column
		own, key = list.Partition(key, func(c *expr.Column) bool { return c == key[0] || scan != nil && est.lineages[c].scan == scan })
		values, weight := 1.0, 1.0
		for _, c := range own {
			values, weight = values*math.Pow(est.domain(c.Ref()), weight), weight/2
		}
		if scan != nil {
			values = max(values, est.sampledCombinations(own))
			values = min(max(values, est.UniqueKeyRows(own...)), scan.Rows)
		}
		domain = min(domain*values, 1e30)
	}
	return distinct(domain, rows)
}

// JoinKeyDomain is the domain of a join key, given a column that it is equated with.
//
// A join is estimated as if the values of one side were among those of the other, which can hold only where
// their ranges overlap. So a filtered key is taken to draw from that overlap, in proportion to its rows that lie there.
func (est *Estimator) JoinKeyDomain(key *expr.Expr, other *expr.Column) float64 {
	domain, own, far := est.domain(key), est.lineages[key.Column], est.lineages[other]
	if own.scan == nil || far.scan == nil || len(own.scan.Filters) == 0 || !key.Type.AlwaysInt() || !other.Type.AlwaysInt() {
		return domain
	}
	if own.scan.HidesRows || far.scan.HidesRows {
		return domain
	}
	lo, hi := est.Range(own.scan.Table, own.id())
	farLo, farHi := est.Range(far.scan.Table, far.id())
	from, to := max(lo, farLo), min(hi, farHi)
	shared := (float64(to) - float64(from) + 1) / (float64(hi) - float64(lo) + 1)
	const nearlyAll = 0.9 // of its range, so that a sample would change little
	if from > to || shared > nearlyAll {
		return domain
	}
	bound := func(op keys.Op, x int64) *expr.Expr {
		return expr.Compare(op, own.scan.Columns[own.position].Ref(), expr.Const(key.Type, types.IntValue(x)))
	}
	probe := *own.scan
	probe.Filters = []*expr.Expr{expr.And(own.scan.Filters...), expr.And(bound(keys.GreaterOrEqual, from), bound(keys.LessOrEqual, to))}
	_, passed := est.Sample(&probe)
	if passed[0] == nil || passed[1] == nil {
		return domain
	}
	passed[1].And(passed[0])
	// The halves speak for a filter too narrow for the sample: people ask about the years that they have.
	inside := (float64(passed[1].Count()) + 0.5) / (float64(passed[0].Count()) + 0.5)
	return max(min(domain, est.Distinct(own.scan.Table, own.id())*shared/inside), 1)
}

// spread returns a key that all but names the rows of a large table, or nil. Shuffling
// on it alone hashes less, and leaves rows in place for later steps that use it.
func (est *Estimator) spread(key []*expr.Column) *expr.Column {
	const plenty = 4096 // values, for an even deal
	for _, c := range key {
		from := est.lineages[c]
		if from.scan != nil && min(est.domain(c.Ref()), from.scan.Rows) >= plenty &&
			est.Distinct(from.scan.Table, from.id()) >= est.Rows(from.scan.Table)/3 {
			return c
		}
	}
	return nil
}

// UniqueKeyRows returns the rows of a table that has a unique index on some of the columns, or else zero.
func (est *Estimator) UniqueKeyRows(columns ...*expr.Column) (rows float64) {
	for _, c := range columns {
		scan := est.lineages[c].scan
		if scan == nil {
			continue
		}
		isAmong := func(key schema.IndexKey) bool {
			return slices.ContainsFunc(columns, func(c *expr.Column) bool {
				return est.lineages[c].scan == scan && est.lineages[c].id() == key.Column
			})
		}
		if slices.ContainsFunc(scan.Table.UniqueIndexes(), func(x schema.Index) bool { return list.Every(x.Keys, isAmong) }) {
			rows = max(rows, est.Rows(scan.Table))
		}
	}
	return rows
}
