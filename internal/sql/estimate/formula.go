package estimate

import (
	"mppd/internal/data/kernel"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// A formula is how a column could be computed from the rows of one scan. Counts of distinct
// values say nothing of the month of a time, or of the domain of an address, but a sample does.
type formula struct {
	scan  *plan.Scan
	value *expr.Expr
}

// noteFormula gives a column the formula of an expression, if that has one.
func (est *Estimator) noteFormula(c *expr.Column, e *expr.Expr) {
	const largest = 100
	var scan *plan.Scan
	substitution := expr.Substitution{}
	for _, used := range expr.Uses(e) {
		f := est.formulas[used]
		if from := est.lineages[used]; from.scan != nil {
			f = formula{from.scan, from.scan.Columns[from.position].Ref()}
		}
		if f.scan == nil || scan != nil && f.scan != scan || e.Size()*f.value.Size() > largest {
			return
		}
		scan, substitution[used] = f.scan, f.value
	}
	if scan != nil && !e.IsVolatile() {
		est.formulas[c] = formula{scan, substitution.Apply(e)}
	}
}

// sampleDomain lowers the domain of a computed key to what a sample suggests.
func (est *Estimator) sampleDomain(key *expr.Column) {
	f := est.formulas[key]
	if f.scan == nil || f.value.Op == expr.OpColumn || !est.isWorthSampling(f.scan) {
		return
	}
	hashes, _ := est.SampleHashes(f.scan, f.value)
	if values, ok := extrapolatedDistinct(hashes); ok {
		est.domains[key] = min(est.domain(key.Ref()), values)
	}
}

func (est *Estimator) isWorthSampling(scan *plan.Scan) bool {
	const leastRows = 20_000
	return !scan.HidesRows && est.Rows(scan.Table) >= leastRows
}

// extrapolatedDistinct follows Chao: the more values turn up once, as against twice, the more have not turned up at all.
func extrapolatedDistinct(sample []uint64) (values float64, ok bool) {
	counts := make(map[uint64]int32, len(sample))
	for _, hash := range sample {
		counts[hash]++
	}
	var once, twice float64
	for _, count := range counts {
		once, twice = once+float64(kernel.Bit(count == 1)), twice+float64(kernel.Bit(count == 2))
	}
	const enoughPairs = 4 // for the estimate to mean anything
	return float64(len(counts)) + once*(once-1)/(2*(twice+1)), twice >= enoughPairs || once < float64(len(sample))/2
}

// sampledCombinations estimates the values that several columns of one scan take together, or returns zero.
func (est *Estimator) sampledCombinations(columns []*expr.Column) float64 {
	scan := est.lineages[columns[0]].scan
	if len(columns) < 2 || !est.isWorthSampling(scan) || scan.Files != nil {
		return 0
	}
	var combined []uint64
	independent, kept := 1.0, 1.0 // the values if no column depends on another, and the share of those that filters leave
	for _, c := range columns {
		from := est.lineages[c]
		hashes, _ := est.SampleHashes(scan, scan.Columns[from.position].Ref())
		if hashes == nil {
			return 0
		}
		for i, hash := range combined[:min(len(combined), len(hashes))] {
			hashes[i] ^= kernel.Mix(hash)
		}
		combined, independent = hashes, independent*est.domain(c.Ref())
		kept *= min(est.domain(c.Ref())/max(est.Distinct(scan.Table, from.id()), 1), 1)
	}
	values, _ := extrapolatedDistinct(combined)
	return min(values*kept, independent)
}
