package estimate

import (
	"cmp"
	"math"
	"slices"

	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
	"mppd/internal/data/list"
	"mppd/internal/data/types"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
)

// Guesses for where there are no statistics.
const (
	guessedSelectivity = 0.25
	guessedDistinct    = 200
	guessedExpansion   = 100
	guessedLevels      = 10
	guessedStream      = 1000
)

// Estimate sets the rows of n, and the domains of the columns that it defines, from those of its inputs.
func (est *Estimator) Estimate(node plan.Node) plan.Node {
	var rows float64
	for _, input := range node.Inputs() {
		rows += Rows(*input)
	}
	switch n := node.(type) {
	case *plan.Scan:
		rows = est.estimateScan(n)
	case *plan.Values:
		rows = float64(len(n.Tuples))
		est.setDomains(n.Columns, func(int) float64 { return rows })
	case *plan.Stream:
		rows = cmp.Or(n.Rows, guessedStream)
	case *plan.CTEScan:
		rows = Rows(n.Source.Root)
		est.setDomains(n.Columns, func(i int) float64 { return est.domain(n.Source.Columns[i].Ref()) })
	case *plan.TableFunction:
		rows *= expansion(n)
		est.setDomains(n.Columns, func(int) float64 { return rows })
	case *plan.Expand:
		rows *= float64(len(n.Tuples))
		est.setDomains(n.Columns, func(i int) float64 { return est.unfolded(n, i) })
	case *plan.Window:
		est.setDomains(n.Defined(), func(int) float64 { return rows / est.Groups(n.Partition, rows) })
	case *plan.WorkTable:
		rows = Rows(n.Of.Branches[0].Input)
	case *plan.Recursion:
		rows *= guessedLevels
		est.setDomains(n.Columns, func(int) float64 { return rows })
	case *plan.Filter:
		rows *= est.Selectivity(expr.And(n.Predicates...))
	case *plan.Compute:
		for _, d := range n.Definitions {
			est.domains[d.Column] = est.domain(d.Value)
		}
	case *plan.Aggregate:
		for _, key := range n.GroupBy {
			est.sampleDomain(key)
		}
		rows = est.Groups(n.GroupBy, rows)
		for _, a := range n.Aggregates {
			est.domains[a.Result] = rows
			if a.Function == function.Count { // so many different counts add up to all the rows
				est.domains[a.Result] = min(rows, math.Sqrt(2*Rows(n.Input)))
			}
			est.noteMean(a, Rows(n.Input)/rows)
		}
		for _, key := range n.GroupBy {
			if key.Type.AlwaysInt() && n.Identifier == nil && est.domain(key.Ref()) >= rows*0.9 {
				n.Identifier = key
			}
		}
		n.Spread = cmp.Or(n.Identifier, est.spread(n.GroupBy))
	case *plan.Sort:
		if n.Count != nil && n.Count.IsConst() && !n.Percent && !n.Count.Value.Null {
			rows = min(rows, float64(n.Count.Value.Int())*est.Groups(n.Per, rows))
		}
	case *plan.Union:
		est.setDomains(n.Columns, func(i int) float64 {
			return slices.Max(list.Map(n.Branches, func(b plan.Branch) float64 { return est.domain(b.Columns[i].Ref()) }))
		})
	case *plan.Join:
		rows = Rows(n.Left) * est.FanOut(n)
	}
	node.Estimated().Rows = max(rows, 1)
	est.trace(node)
	return node
}

// Rows returns the estimate of a node that has one.
func Rows(n plan.Node) float64 { return n.Estimated().Rows }

func (est *Estimator) setDomains(columns []*expr.Column, size func(i int) float64) {
	for i, c := range columns {
		est.domains[c] = size(i)
	}
}

// unfolded estimates the domain of a column of an Expand.
func (est *Estimator) unfolded(n *plan.Expand, column int) float64 {
	size := float64(len(n.Tuples))
	for _, tuple := range n.Tuples {
		size = max(size, est.domain(tuple[column]))
	}
	return size
}

func expansion(n *plan.TableFunction) float64 {
	if n.Function.Estimate == nil || !list.Every(n.Args, (*expr.Expr).IsConst) {
		return guessedExpansion
	}
	return n.Function.Estimate(expr.Types(n.Args), list.Map(n.Args, func(e *expr.Expr) types.Value { return e.Value }))
}

// estimateScan also puts first the filters that drop the most rows.
func (est *Estimator) estimateScan(n *plan.Scan) float64 {
	est.trace(n)
	for _, c := range n.Columns {
		delete(est.domains, c)
	}
	rows, sampled, passed := est.Rows(n.Table), 0, make([]kernel.Mask, len(n.Filters))
	if est.HasChoices && len(n.Filters) > 0 && !n.HidesRows {
		sampled, passed = est.Sample(n)
	}
	var all kernel.Mask
	guess, shares := 1.0, map[*expr.Expr]float64{}
	for i, f := range n.Filters {
		shares[f] = est.Selectivity(f)
		if passed[i] == nil {
			rows *= shares[f]
			continue
		}
		guess *= shares[f]
		shares[f] = share(passed[i], sampled, shares[f])
		if all == nil {
			all = passed[i]
		}
		all.And(passed[i])
	}
	if all != nil {
		rows, est.passed[n] = rows*share(all, sampled, guess), all
	}
	if !n.HidesRows && (all == nil || all.Count() == 0) {
		if known, ok := est.histogramShare(n, shares, all != nil); ok && all == nil {
			rows = est.Rows(n.Table) * known
		} else if ok {
			rows = est.Rows(n.Table) * min(known, 1/float64(sampled))
		}
	}
	for _, f := range n.Filters {
		isNotNull := f.Op == expr.OpNot && f.Args[0].Op == expr.OpIsNull // which leaves every value
		if used := expr.Uses(f); len(used) == 1 && !isNotNull {
			est.domains[used[0]] = est.columnDomain(used[0]) * shares[f]
		}
	}
	if !slices.ContainsFunc(n.Filters, (*expr.Expr).MayFail) { // or else one may be guarding another
		slices.SortStableFunc(n.Filters, func(a, b *expr.Expr) int { return cmp.Compare(shares[a], shares[b]) })
	}
	return rows
}

// share is the part of a sample that passed. If none did, the truth is below one row in it.
func share(passed kernel.Mask, sampled int, guess float64) float64 {
	if count := passed.Count(); count > 0 {
		return float64(count) / float64(sampled)
	}
	return min(guess, 0.5/float64(sampled))
}

// columnDomain asks about the column of a scan only when it must, as that may read external files. Zero means unknown.
func (est *Estimator) columnDomain(c *expr.Column) float64 {
	if _, isKnown := est.domains[c]; !isKnown && est.lineages[c].scan != nil {
		est.domains[c] = cmp.Or(est.UniqueKeyRows(c), est.Distinct(est.lineages[c].scan.Table, est.lineages[c].id()))
	}
	return est.domains[c]
}

// domain estimates how many values an expression draws from.
func (est *Estimator) domain(e *expr.Expr) float64 {
	if e.Op == expr.OpColumn {
		return max(cmp.Or(est.columnDomain(e.Column), guessedDistinct), 1)
	}
	size := 1.0
	switch e.Op {
	case expr.OpCast, expr.OpCall, expr.OpCoalesce, expr.OpArithmetic:
		for _, arg := range e.Args {
			size = max(size, est.domain(arg))
		}
	case expr.OpCase:
		for i := 1; i < len(e.Args); i += 2 {
			size += est.domain(e.Args[i])
		}
	default:
		size += float64(len(e.Args))
	}
	return size
}

// distinct is how many values turn up in so many draws from a domain.
func distinct(domain, rows float64) float64 {
	if rows >= domain {
		return domain
	}
	return min(rows, -1.5*domain*math.Expm1(-rows/domain))
}

// Selectivity estimates the share of rows that pass a predicate.
func (est *Estimator) Selectivity(p *expr.Expr) float64 {
	share := 1.0
	switch {
	case p.Equal(expr.True):
	case p.Op == expr.OpAnd:
		for _, arg := range p.Args {
			share *= est.Selectivity(arg)
		}
	case p.Op == expr.OpOr:
		for _, arg := range p.Args {
			share *= 1 - est.Selectivity(arg)
		}
		share = 1 - share
	case p.Op == expr.OpNot:
		share = max(1-est.Selectivity(p.Args[0]), 0.1)
	case p.IsEquality() || p.Op == expr.OpSame:
		share = 1 / max(est.keyDomain(p.Args[0]), est.keyDomain(p.Args[1]))
	case p.Op == expr.OpCompare && p.Comparison == keys.NotEqual:
		share = 0.9
	case p.Op == expr.OpCompare:
		share = est.aboveShare(p)
	case p.Op == expr.OpIn:
		share = min(float64(len(p.Args)-1)/est.keyDomain(p.Args[0]), 1)
	default:
		share = guessedSelectivity
	}
	return share
}

// FanOut estimates the rows that a join gives for each left row.
func (est *Estimator) FanOut(j *plan.Join) float64 {
	right := Rows(j.Right)
	keys, rest := j.Keys()
	leftDomain, rightDomain := 1.0, 1.0
	for _, key := range keys {
		leftDomain = max(leftDomain, est.JoinKeyDomain(key.Left, key.Right.Column))
		rightDomain = max(rightDomain, est.JoinKeyDomain(key.Right, key.Left.Column))
	}
	domain, passing := max(leftDomain, rightDomain), est.Selectivity(expr.And(rest...))
	matches, matching := right/domain*passing, min(distinct(rightDomain, right)/domain, 1)*passing
	switch {
	case len(keys) > 1:
		rightKeys := list.Map(keys, func(key plan.Key) *expr.Column { return key.Right.Column })
		matches = right / max(domain, right, est.UniqueKeyRows(rightKeys...)) * passing
	case len(keys) == 1 && !keys[0].NullsMatch:
		left := est.SkewOf(keys[0].Left.Column)
		matches = right * MatchingShare([]Skew{left, est.SkewOf(keys[0].Right.Column)}, 1/domain, domain) * passing
		matching *= 1 - left.nulls
	}
	switch j.Kind {
	case plan.Inner:
		return matches
	case plan.Left:
		return max(matches, 1)
	case plan.Full:
		return max(matches, 1, right/Rows(j.Left))
	case plan.Semi:
		return matching
	case plan.Anti:
		return max(1-matching, 0.2)
	}
	return 1
}

// HasManyPairs reports whether trying all the pairs of rows with equal keys would cost a join more than sorting its sides.
func (est *Estimator) HasManyPairs(j *plan.Join) bool {
	const pairsPerSortedRow = 16
	keys, _ := j.Keys()
	left, right, domain := Rows(j.Left), Rows(j.Right), 1.0
	for _, key := range keys {
		domain *= max(est.keyDomain(key.Left), est.keyDomain(key.Right))
	}
	return left*right/domain > pairsPerSortedRow*(left+right)
}

// keyDomain is domain, but knows that a remainder has few values.
func (est *Estimator) keyDomain(e *expr.Expr) float64 {
	if e.Op == expr.OpArithmetic && e.Operator == types.Modulo && e.Type.IsInteger() && e.Args[1].IsConst() {
		return min(est.domain(e), max(math.Abs(float64(e.Args[1].Value.Int())), 1))
	}
	return est.domain(e)
}
