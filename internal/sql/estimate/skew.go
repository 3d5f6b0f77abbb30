package estimate

import (
	"cmp"
	"maps"
	"slices"

	"mppd/internal/data/kernel"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// Skew is how the rows of a join key depart from an even spread over its values. The zero Skew is even.
type Skew struct {
	nulls  float64
	common map[uint64]float64 // the share of each of the most common values, by hash
}

// Nulls returns the share of the rows that are NULL.
func (s Skew) Nulls() float64 { return s.nulls }

// isNearlyUnique reports whether a column has so many values that its sketch cannot tell it from a key.
func (est *Estimator) isNearlyUnique(column lineage) bool {
	const share = 0.8
	return est.Distinct(column.scan.Table, column.id()) > share*est.Rows(column.scan.Table)
}

// SkewOf returns that of a key, among the rows that pass the filters of its scan.
func (est *Estimator) SkewOf(key *expr.Column) (s Skew) {
	const leastRows = 64
	from := est.lineages[key]
	if from.scan == nil || from.isGrouped || !est.isWorthSampling(from.scan) || est.isNearlyUnique(from) {
		return s
	}
	hashes, nulls := est.SampleHashes(from.scan, from.scan.Columns[from.position].Ref())
	rows := make(kernel.Mask, len(nulls))
	rows.Fill(len(hashes))
	if passed := est.passed[from.scan]; len(passed) == len(rows) {
		rows.And(passed)
	}
	total := rows.Count()
	if total < leastRows {
		return s
	}
	rows.AndNot(nulls)
	return Skew{1 - float64(rows.Count())/float64(total), commonValues(hashes, rows, total)}
}

// LooksUnique reports whether a node is a scan in which no value of a column has many rows: nearly all differ, and all of a sample do.
func (est *Estimator) LooksUnique(node plan.Node, c *expr.Column) bool {
	from := est.lineages[c]
	if from.scan != node || !est.isWorthSampling(from.scan) || !est.isNearlyUnique(from) {
		return false
	}
	hashes, _ := est.SampleHashes(from.scan, c.Ref())
	slices.Sort(hashes)
	return hashes != nil && len(slices.Compact(hashes)) == len(hashes)
}

// commonValues leaves out those that fill just a few segments: in a table that is stored in their order, every sampled value does.
func commonValues(hashes []uint64, rows kernel.Mask, total int) map[uint64]float64 {
	const leastCount, leastShare = 16, 0.02
	type occurrences struct{ first, count int }
	var buckets [1024]int32 // a value is no commoner than its bucket, which rules out nearly all without a map
	for i := range rows.All() {
		buckets[hashes[i]%uint64(len(buckets))]++
	}
	seen, common := map[uint64]occurrences{}, map[uint64]float64{}
	for i := range rows.All() {
		if float64(buckets[hashes[i]%uint64(len(buckets))]) < leastShare*float64(total) {
			continue
		}
		o := seen[hashes[i]]
		if o.count == 0 {
			o.first = i
		}
		o.count++
		seen[hashes[i]] = o
		if share := float64(o.count) / float64(total); o.count >= leastCount && share >= leastShare && i-o.first > len(hashes)/2 {
			common[hashes[i]] = share
		}
	}
	return common
}

// MatchingShare returns the share of all combinations of rows in which some keys are equal,
// given what it would be if they were spread evenly, and the values of the most varied.
func MatchingShare(skews []Skew, even, domain float64) float64 {
	var values []uint64
	for _, s := range skews {
		rest := 1 - s.nulls
		for _, hash := range slices.Sorted(maps.Keys(s.common)) {
			values, rest = append(values, hash), rest-s.common[hash]
		}
		even *= max(rest, 0)
	}
	slices.Sort(values)
	for _, hash := range slices.Compact(values) {
		share := 1.0
		for _, s := range skews {
			share *= cmp.Or(s.common[hash], (1-s.nulls)/domain)
		}
		even += share
	}
	return even
}
