package plan

import (
	"cmp"
	"slices"

	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/schema"
)

// Access is the ways in which a table's design spares a scan work. They only
// rule rows out: those that are left still go through all the filters.
type Access struct {
	Hash      []*Restriction // for each column of the hash key, if all are Listed
	Partition *Restriction
	Seeks     []Seek // the most promising first
}

// Seek is an index with restrictions on the first columns of its key. All but the last are Listed.
type Seek struct {
	Index schema.Index
	Keys  []*Restriction
}

// promise ranks a seek by how much of its key is pinned down.
func (s Seek) promise() int {
	if s.Keys[len(s.Keys)-1].Listed {
		return 2 * len(s.Keys)
	}
	return 2*len(s.Keys) - 1
}

// Work estimates the cost of the scan, in rows read.
func (s *Scan) Work(tableRows float64) float64 {
	const rowsPerSearch = 4096
	if seeks := s.Access.Seeks; len(seeks) > 0 && seeks[0].Keys[0].Listed {
		return min(s.Rows+tableRows/rowsPerSearch, tableRows)
	}
	return tableRows
}

// ChooseAccess fills in Access, once the filters are settled.
func (s *Scan) ChooseAccess() {
	const mostSeeks = 4
	if len(s.Filters) == 0 {
		return
	}
	on := func(id schema.ColumnID) *Restriction { return Restrict(s.Filters, s.Columns[s.Table.Position(id)]) }
	var a Access
	for _, id := range s.Table.Distribution.Keys {
		a.Hash = append(a.Hash, on(id))
	}
	if slices.ContainsFunc(a.Hash, func(r *Restriction) bool { return r == nil || !r.Listed }) {
		a.Hash = nil
	}
	if p := s.Table.Partitioning; p != nil {
		a.Partition = on(p.Column)
	}
	for _, index := range s.Table.AllIndexes() {
		seek := Seek{Index: index}
		for _, key := range index.Keys {
			r := on(key.Column)
			if r != nil {
				seek.Keys = append(seek.Keys, r)
			}
			if r == nil || !r.Listed {
				break
			}
		}
		if seek.Keys != nil && !index.Disabled {
			a.Seeks = append(a.Seeks, seek)
		}
	}
	slices.SortStableFunc(a.Seeks, func(x, y Seek) int { return cmp.Compare(y.promise(), x.promise()) })
	a.Seeks = a.Seeks[:min(len(a.Seeks), mostSeeks)]
	s.Access = a
}

// Partitions returns those that may have rows for the scan, in memory from a. Nil means all.
func (s *Scan) Partitions(a *vector.Arena, evaluate Evaluator) kernel.Mask {
	r := s.Access.Partition
	if r == nil {
		return nil
	}
	partitions := a.NoRows(s.Table.Partitions())
	for _, values := range r.Values(evaluate) {
		first, last := s.Table.Partitioning.Span(values, r.Type)
		for p := first; p <= last; p++ {
			partitions.Set(p)
		}
	}
	return partitions
}

// Distributions returns those, among n, that may have rows for the scan, in memory from a. Nil means all.
func (s *Scan) Distributions(a *vector.Arena, evaluate Evaluator, n int) kernel.Mask {
	const keysPerDistribution = 8 // more than these leave hardly any out
	if s.Access.Hash == nil {
		return nil
	}
	sets, ts, count := make([][]keys.Interval, len(s.Access.Hash)), make([]types.Type, len(s.Access.Hash)), 1
	for i, r := range s.Access.Hash {
		sets[i], ts[i] = r.Values(evaluate), r.Type
		count *= len(sets[i])
		if count > keysPerDistribution*n || slices.ContainsFunc(sets[i], func(v keys.Interval) bool { return !v.IsPoint(r.Type) }) {
			return nil
		}
	}
	distributions, key := a.NoRows(n), make([]*vector.Vector, len(sets))
	for combination := range count {
		for i, set := range sets {
			key[i] = vector.Repeat(a, ts[i], set[combination%len(set)].From.Value(), 1)
			combination /= len(set)
		}
		distributions.Set(keys.Distribution(keys.Hash(a, key, ts)[0], n))
	}
	return distributions
}
