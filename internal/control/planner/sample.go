package planner

import (
	"slices"

	"mppd/internal/compute"
	"mppd/internal/compute/eval"
	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/external/filescan"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
	"mppd/internal/store"
	"mppd/internal/store/cache"
	"mppd/internal/store/manifest"
)

// A sampler reads a few rows of a table, and evaluates expressions on them.
type sampler struct {
	eval.Context
	store  *store.Store
	tables compute.Manifest
	files  map[*schema.Table]*filescan.Sample
}

func newSampler(s *store.Store, tables compute.Manifest) sampler {
	return sampler{eval.Context{Scratch: vector.NewArena(s.Memory()), Lasting: vector.NewArena(s.Memory())}, s, tables, nil}
}

func (o *sampler) release() {
	for _, sample := range o.files {
		sample.Close()
	}
	o.Scratch.Release()
	o.Lasting.Release()
}

func (o *sampler) Sample(scan *plan.Scan) (rows int, passed []kernel.Mask) {
	passed = make([]kernel.Mask, len(scan.Filters))
	columns := expr.Uses(scan.Filters...)
	sample := o.sample(scan, columns)
	for i, filter := range scan.Filters {
		mask := o.Lasting.AllRows(sample.Len)
		refine := func(c *eval.Context) error {
			return c.CompilePredicate([]*expr.Expr{filter}, columns).Refine(sample, mask)
		}
		if sample.Len > 0 && o.try(refine) == nil {
			passed[i] = mask
		}
	}
	return sample.Len, passed
}

func (o *sampler) SampleHashes(scan *plan.Scan, e *expr.Expr) (hashes []uint64, nulls kernel.Mask) {
	columns := expr.Uses(e)
	sample := o.sample(scan, columns)
	if sample.Len == 0 || e.Any(func(e *expr.Expr) bool { return e.Program != nil }) {
		return nil, nil
	}
	_ = o.try(func(c *eval.Context) error { // on failure there are no hashes
		v, err := c.Compile(e, columns).Eval(sample)
		if err == nil {
			nulls, hashes = v.NullRows(o.Lasting), slices.Clone(keys.HashColumn(c.Scratch, v, e.Type))
		}
		return err
	})
	return hashes, nulls
}

// try evaluates on a sample, which has rows that the query may never read. So it
// gets little memory, and any failure is left for the query to meet, or not.
func (o *sampler) try(evaluate func(*eval.Context) error) (err error) {
	const mostBytes = 16 << 20
	c := o.Context
	c.Scratch = vector.NewArena(o.store.Memory().Capped(mostBytes))
	defer c.Scratch.Release()
	defer sqlerr.Recover(&err)
	return evaluate(&c)
}

// sample takes evenly spaced rows from a few segments, which are evenly spaced
// in the order they were written. It favours no age of row, nor any distribution.
func (o *sampler) sample(scan *plan.Scan, columns []*expr.Column) *vector.Batch {
	const wanted, mostSegments, mostCandidates = 2048, 16, 512
	if scan.Files != nil {
		return o.sampleFiles(scan, columns)
	}
	table := o.tables.Table(scan.Table.ID)
	var parts []manifest.Part
	live := 0
	for _, part := range table.Spaced(mostCandidates) {
		parts, live = append(parts, part), live+part.Live
	}
	slices.SortFunc(parts, func(a, b manifest.Part) int { return int(int64(a.ID - b.ID)) })
	rows, step := vector.NewTable(o.Lasting, expr.ColumnTypes(columns), vector.Capacity{}), live/mostSegments+1
	for passed, i, mark := 0, 0, o.Scratch.Mark(); i < len(parts); i++ {
		part := parts[i]
		// Each multiple of step that falls in a segment earns it an equal share.
		shares := (passed+part.Live+step/2)/step - (passed+step/2)/step
		passed += part.Live
		if shares == 0 {
			continue
		}
		all, err := o.load(scan, part, columns)
		if err != nil {
			break
		}
		picked := o.Scratch.EvenlySpaced(shares*min(wanted/mostSegments, step), part.Rows)
		picked = slices.DeleteFunc(picked, func(row int32) bool { return part.Deleted != nil && part.Deleted.Has(int(row)) })
		rows.Append(o.Scratch, all.Select(o.Scratch, o.Scratch.Pick(picked)))
		o.Scratch.Rewind(mark)
	}
	return rows.Batch(o.Scratch)
}

// load returns some columns of a scan for all the rows of a segment, deleted or not.
func (o *sampler) load(scan *plan.Scan, part manifest.Part, columns []*expr.Column) (*vector.Batch, error) {
	stored, rowID := make([]schema.Column, len(columns)), slices.Index(columns, scan.RowID)
	for i, c := range columns {
		stored[i] = scan.Table.Columns[max(slices.Index(scan.Columns, c), 0)]
	}
	rows, err := o.store.Cache().Columns(o.Scratch, part.Segment, cache.KeepDecoded, stored...)
	if err == nil && rowID >= 0 {
		rows.Columns[rowID] = vector.Column{Vector: part.RowIDs(o.Scratch)}
	}
	return rows, err
}
