package planner

import (
	"mppd/internal/data/types"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// tableStatistics implements optimize.Statistics.
type tableStatistics struct {
	sampler
	planner  Planner
	sizes    map[schema.ID]int64 // of the tables that were asked about
	versions fileVersions
	sniffed  []sniffedScan
}

func (p Planner) newTableStatistics() *tableStatistics {
	o := &tableStatistics{sampler: newSampler(p.Store, overridden(p.Txn().View(), p.overrides)), planner: p, sizes: map[schema.ID]int64{}}
	o.Env, o.Params, o.Checkpoint = p.Environment(), p.Args().Values, p.Context().Err
	return o
}

func (o *tableStatistics) Evaluate(e *expr.Expr) (types.Value, error) { return o.Value(e) }

func (o *tableStatistics) Rows(table *schema.Table) float64 {
	if files := o.files[table]; files != nil {
		return files.Rows
	}
	o.sizes[table.ID] = o.tables.Table(table.ID).Rows()
	return float64(o.sizes[table.ID])
}

func (o *tableStatistics) Distinct(table *schema.Table, column schema.ColumnID) float64 {
	if files := o.files[table]; files != nil {
		return files.Column(table.Position(column)).Distinct
	}
	return o.tables.Table(table.ID).Distinct(column)
}

func (o *tableStatistics) Range(table *schema.Table, column schema.ColumnID) (lo, hi int64) {
	if files := o.files[table]; files != nil {
		span := files.Column(table.Position(column)).Range
		return span.Min, span.Max
	}
	span := o.tables.Table(table.ID).Range(column)
	return span.Min, span.Max
}

func (p Planner) createsStatistics(table *schema.Table) bool {
	return !p.Catalog().Of.NoAutoStatistics && p.purpose != ForStatistics && table.Session == 0
}

// Note implements optimize.Statistics. It gives automatic statistics to the columns that a plan filters or joins on.
func (o *tableStatistics) Note(query *plan.Query) {
	p := o.planner
	roots := []plan.Node{query.Root}
	for _, cte := range plan.CTEs(query.Root) {
		roots = append(roots, cte.Root)
	}
	var scans []*plan.Scan
	var conditions []*expr.Expr
	for _, root := range roots {
		for node := range plan.All(root) {
			switch n := node.(type) {
			case *plan.Scan:
				scans, conditions = append(scans, n), append(conditions, n.Filters...)
			case *plan.Join:
				conditions = append(conditions, n.On...)
			}
		}
	}
	used := expr.Uses(conditions...)
	for _, scan := range scans {
		for i, column := range scan.Columns {
			if used.Has(column) && scan.Files == nil && p.createsStatistics(scan.Table) {
				p.Statistics.Ensure(p.Store, scan.Table, scan.Table.Columns[i].ID)
			}
		}
	}
}

// Profile implements optimize.Statistics. A table with a row filter has none, since estimates show in EXPLAIN.
func (o *tableStatistics) Profile(table *schema.Table, column schema.ColumnID, build bool) *schema.Profile {
	// In a smaller table, a filter that the sample misses leaves so few rows that no plan depends on how many.
	const worthBuilding = 1 << 20
	if o.files[table] != nil {
		return nil
	}
	p := o.planner
	build = build && p.purpose != ForStatistics && o.Rows(table) >= worthBuilding && p.IsCommitted(table)
	if build && p.createsStatistics(table) {
		p.Statistics.Ensure(p.Store, table, column)
	}
	s, ok := p.Statistics.On(table, column)
	if !ok {
		return nil
	}
	profile := p.Statistics.Profile(p.Txn().View(), table, s)
	if build {
		profile, _ = p.FreshProfile(table, s) // the query will meet the same error
	}
	if policy, _ := p.Catalog().RowFilter(table.ID); policy != nil || profile == nil || profile.Rows == 0 {
		return nil
	}
	return profile
}
