package operator

import (
	"slices"

	"mppd/internal/compute/eval"
	"mppd/internal/compute/hashtable"
	"mppd/internal/compute/spill"
	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
)

// To try each left row against every stretch of a large right side takes quadratic time. So a range join
// first sorts both sides, and keeps a zone map for each chunk. A stretch then meets only the chunks that overlap it.

// A zone is the least and greatest of some values, in normal form. Both are NULL if all the values are.
type zone struct{ min, max types.Value }

// A zoneMap has a zone for each bound of a join. It is nil if those could not be computed.
type zoneMap []zone

// zoneMaps has those of the sorted chunks of a partition.
type zoneMaps struct {
	*rangeSearch
	left  [][]zoneMap // of the limits, by lane
	right []zoneMap   // of the bounded columns
}

func (g *graceJoin) joinSorted(lanes [][]dms.Chunk, right []dms.Chunk) (err error) {
	s, file := g.ranges, &dms.File{Space: g.step.Space}
	defer file.Close()
	var bounded []eval.Expr
	for _, bound := range s.bounds {
		bounded = append(bounded, s.columns[bound.Column])
	}
	maps := &zoneMaps{rangeSearch: s, left: make([][]zoneMap, len(lanes))}
	right, maps.right, err = g.sortChunks(file, right, g.builder.storedTypes(), bounded)
	for lane := 0; lane < len(lanes) && err == nil; lane++ {
		lanes[lane], maps.left[lane], err = g.sortChunks(file, lanes[lane], g.leftColumns, s.limits)
	}
	if err != nil {
		return err
	}
	return g.joinStretches(lanes, right, maps)
}

// sortChunks writes rows to a file in the order of the first of some values, of which there is one for each bound.
func (g *graceJoin) sortChunks(file *dms.File, chunks []dms.Chunk, columns []types.Type, values []eval.Expr) (sorted []dms.Chunk, maps []zoneMap, _ error) {
	a, t := g.Scratch, g.ranges.types[0]
	sorter := spill.NewSorter(g.step.Space, append(slices.Clone(columns), t), []spill.Key{{Place: len(columns), Type: t}})
	defer sorter.Release()
	err := g.replay(chunks, func(rows *vector.Batch) error {
		key, err := eval.Flat(a, values[0], rows)
		if err != nil { // the order only saves time
			key = vector.Repeat(a, t, types.Null, rows.Len)
		}
		return sorter.Add(a, beside(a, rows, a.BatchOf(rows.Len, key)))
	})
	if err != nil {
		return nil, nil, err
	}
	places := make([]int, len(columns))
	for i := range places {
		places[i] = i
	}
	write := g.cutting(columns, func(rows *vector.Batch) error {
		chunk, err := file.WriteBatch(a, columns, rows)
		sorted, maps = append(sorted, chunk), append(maps, g.ranges.zoneMapOf(a, values, rows))
		return err
	})
	err = sorter.Merge(a, func(rows *vector.Batch) error { return write(rows.Project(a, places)) })
	return sorted, maps, err
}

func (s *rangeSearch) zoneMapOf(a *vector.Arena, values []eval.Expr, rows *vector.Batch) zoneMap {
	zones := make(zoneMap, len(values))
	for i, bound := range s.bounds {
		v, err := eval.Flat(a, values[i], rows)
		if err != nil {
			return nil
		}
		zones[i] = zoneOf(keys.Normal(a, v, s.types[bound.Column]), keys.NormalType(s.types[bound.Column]))
	}
	return zones
}

func zoneOf(v *vector.Vector, t types.Type) zone {
	least, greatest := keys.Cell{Null: true}, keys.Cell{Null: true}
	for row := range v.Len {
		cell := keys.CellAt(v, row)
		if !cell.Null && (least.Null || cell.Compare(least, t) < 0) {
			least = cell
		}
		if cell.Compare(greatest, t) > 0 {
			greatest = cell
		}
	}
	return zone{least.Value(), greatest.Value()}
}

// mayMatch reports whether the rows of a left chunk could match any in the right chunks from one number up to another.
func (m *zoneMaps) mayMatch(lane, chunk, from, to int) bool {
	return m == nil || slices.ContainsFunc(m.right[from:to], func(right zoneMap) bool { return m.overlap(right, m.left[lane][chunk]) })
}

func (s *rangeSearch) overlap(columns, limits zoneMap) bool {
	if columns == nil || limits == nil {
		return true
	}
	for i, bound := range s.bounds {
		if !mayHold(bound, columns[i], limits[i], keys.NormalType(s.types[bound.Column])) {
			return false
		}
	}
	return true
}

func mayHold(bound hashtable.Bound, column, limit zone, t types.Type) bool {
	isAbove, isBelow := keys.CompareValues(column.min, limit.max, t) > 0, keys.CompareValues(column.max, limit.min, t) < 0
	return (!isAbove || bound.Op&keys.Greater != 0) && (!isBelow || bound.Op&keys.Less != 0)
}
