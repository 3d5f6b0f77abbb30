package advisor

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/schema"
	"mppd/internal/store/segment"
)

// What is advised stays well clear of what is faulted, so that following advice never leads to its opposite.
const (
	// A table is small if it has at most smallRows, and the largest has smallRatio times as many.
	smallRows, smallRatio = 200_000, 8
	largeReplicatedRows   = 1_000_000

	// SkewLimit is how many times the mean a skewed table has in its fullest distribution.
	SkewLimit = 1.6
	// LeastMeanRows is the mean below which no table counts as skewed.
	LeastMeanRows = 100
	// A good key has so many values for each distribution, and none that adds more than a share of the mean to one.
	valuesPerDistribution, commonestShare = 50, 0.25

	// Partitions are too many if there are at least manyPartitions, with under thinRows in each distribution.
	manyPartitions, thinRows = 8, segment.MaxRows / 8
	wantedRows               = segment.MaxRows / 2
)

// A finding is something to change, and why.
type finding struct {
	kind     Kind
	evidence string
}

func count[T int | int64 | float64](n T) string { return humanize.Comma(int64(n)) }

func (a *advisor) isSmall(t *table) bool {
	return t.stored.Rows() <= smallRows && t.stored.Rows()*smallRatio <= a.largest
}

// A commonest is the most frequent value in a sample of a column.
type commonest struct {
	value types.Value
	share float64
}

func (a *advisor) commonest(t *table, column string) commonest {
	if top, known := t.commonest[column]; known {
		return top
	}
	sample, counts := a.Sample(t.Table, t.Find(column)), map[types.Value]int{}
	var top commonest
	for _, value := range sample {
		counts[value]++
		// Any value of a sample is in it once, so only repeats tell of its frequency.
		if share := float64(counts[value]-1) / float64(len(sample)-1); share > top.share {
			top = commonest{value, share}
		}
	}
	t.commonest[column] = top
	return top
}

func (a *advisor) spreadsEvenly(t *table, name string) bool {
	column, distributions := t.Columns[t.Find(name)], float64(a.Distributions)
	if column.Identity != nil || t.skewed && layoutOf(t.Table) == hashOn(name) {
		return false
	}
	return t.stored.Distinct(column.ID) >= valuesPerDistribution*distributions && a.commonest(t, name).share*distributions <= commonestShare
}

// SkewOf returns the rows of a table's fullest distribution over the mean, or zero if there are too few rows to tell.
func SkewOf(rows, fullest int64, distributions int) float64 {
	mean := float64(rows) / float64(distributions)
	if mean < LeastMeanRows {
		return 0
	}
	return float64(fullest) / mean
}

// inspect notes whether a table's distribution is wrong for any workload.
func (a *advisor) inspect(t *table) {
	rows, byDistribution, fullest := t.stored.Rows(), map[int]int{}, 0
	for d, part := range t.stored.All() {
		byDistribution[d] += part.Live
		fullest = max(fullest, byDistribution[d])
	}
	skew := SkewOf(rows, int64(fullest), a.Distributions)
	switch method := t.Distribution.Method; {
	case method == schema.Replicate && rows > largeReplicatedRows:
		t.fault = &finding{LargeReplicated, fmt.Sprintf("The table is replicated and has %s rows, which no distribution shares the work of.", count(rows))}
	case method == schema.Hash && skew >= SkewLimit:
		t.skewed = true
		t.fault = &finding{Skew, fmt.Sprintf("The fullest distribution has %s of the %s rows, %.1f times the mean.%s",
			count(fullest), count(rows), skew, a.causeOfSkew(t))}
	}
}

func (a *advisor) causeOfSkew(t *table) string {
	var causes strings.Builder
	for _, id := range t.Distribution.Keys {
		column := t.Column(id)
		top, distinct := a.commonest(t, column.Name), t.stored.Distinct(id)
		if top.share*float64(a.Distributions) > commonestShare {
			fmt.Fprintf(&causes, " %s is %s in about %.0f%% of rows.", column.Name, a.show(t, column, top.value), 100*top.share)
		}
		if distinct < float64(valuesPerDistribution*a.Distributions) {
			fmt.Fprintf(&causes, " The distinct values of %s number only about %s.", column.Name, count(distinct+0.5))
		}
	}
	return causes.String()
}

// show gives a value of a column, to a user who could select it.
func (a *advisor) show(t *table, column schema.Column, value types.Value) string {
	key := schema.ColumnKey{ID: column.ID}
	may := func(p schema.Permission) bool { return a.Catalog.Allowance(p, t.Object).Covers(key) }
	switch {
	case !may(schema.Select) || column.Mask != nil && !may(schema.Unmask):
		return "one value"
	case value == types.Null:
		return "NULL"
	}
	return "'" + strings.ReplaceAll(sqlerr.Excerpt(convert.DisplayValue(value, column.Type)), "'", "''") + "'"
}

// coarsen returns fewer partitions for a columnstore whose rowgroups cannot fill, or else nil and the ones it has.
func (a *advisor) coarsen(t *table) (*finding, *schema.Partitioning) {
	rows, filled, shards := make([]int, t.Partitions()), 0, a.Distributions
	for _, part := range t.stored.All() {
		if rows[part.Partition] == 0 && part.Live > 0 {
			filled++
		}
		rows[part.Partition] += part.Live
	}
	if t.Distribution.Method == schema.Replicate {
		shards = 1
	}
	if t.Storage.Kind != schema.Columnstore || filled < manyPartitions || t.stored.Rows() >= int64(filled*shards*thinRows) {
		return nil, t.Partitioning
	}
	coarse, gathered := &schema.Partitioning{Column: t.Partitioning.Column, Right: t.Partitioning.Right}, 0
	for i, boundary := range t.Partitioning.Boundaries {
		gathered += rows[i]
		if gathered >= wantedRows*a.Distributions {
			coarse.Boundaries, gathered = append(coarse.Boundaries, boundary), 0
		}
	}
	return &finding{TooManyPartitions, fmt.Sprintf(
		"%s partitions have rows, about %s in each distribution, where a rowgroup holds %s. The script keeps %s of the boundaries; check any SWITCH that needs the others.",
		count(filled), count(t.stored.Rows()/int64(filled*shards)), count(segment.MaxRows), count(len(coarse.Boundaries)))}, coarse
}
