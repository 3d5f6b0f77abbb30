package planner

import (
	"slices"

	"mppd/internal/data/kernel"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
)

// A sniffedScan is one whose estimate came from trying the statement's parameters or variables on a sample.
type sniffedScan struct {
	scan   *plan.Scan
	passed int
}

func usesParameter(e *expr.Expr) bool {
	return e.Any(func(e *expr.Expr) bool { return e.Op == expr.OpParam || e.Function == function.ReadVariable })
}

// Sample implements estimate.Statistics.
func (o *tableStatistics) Sample(scan *plan.Scan) (rows int, passed []kernel.Mask) {
	const worthReplanning = 20_000 // rows
	rows, passed = o.sampler.Sample(scan)
	isKnown := slices.ContainsFunc(o.sniffed, func(s sniffedScan) bool { return s.scan.Columns[0] == scan.Columns[0] })
	if !isKnown && scan.Files == nil && slices.ContainsFunc(scan.Filters, usesParameter) && o.Rows(scan.Table) >= worthReplanning {
		own := *scan
		own.Filters = slices.Clone(scan.Filters) // later passes add to them
		o.sniffed = append(o.sniffed, sniffedScan{&own, countPassed(rows, passed)})
	}
	return rows, passed
}

func countPassed(rows int, passed []kernel.Mask) int {
	all := make(kernel.Mask, kernel.MaskWords(rows))
	all.Fill(rows)
	for _, mask := range passed {
		if mask != nil {
			all.And(mask)
		}
	}
	return all.Count()
}

// suitsValues reports whether the present parameters and variables select about as many rows as those that a plan was made for.
func (p Planner) suitsValues(known *Plan) bool {
	const mostRatio, noise = 4, 2 // noise is in rows of the sample
	if known.sniffed == nil || slices.Equal(known.values, p.Args().Values) && slices.Equal(known.variables, p.Variables()) {
		return true
	}
	stats := p.newTableStatistics()
	defer stats.release()
	return !slices.ContainsFunc(known.sniffed, func(then sniffedScan) bool {
		now := countPassed(stats.sampler.Sample(then.scan))
		return max(now, then.passed)+noise > mostRatio*(min(now, then.passed)+noise)
	})
}
