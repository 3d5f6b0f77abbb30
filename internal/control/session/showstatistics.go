package session

import (
	"cmp"

	"mppd/internal/control/catalog"
	"mppd/internal/control/system"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/schema"
)

func init() {
	register(handler[*ast.ShowStatistics]{readsDatabase, (*request).showStatistics, func(_ *request, s *ast.ShowStatistics) (Description, error) {
		return Description{Fields: reportFields(system.StatisticsReport(s.Parts[0], schema.Statistics{}, nil))}, nil
	}})
	needsNoMore(&ast.ShowStatistics{})
}

// toSeeValues checks that the user may see every value of the columns that some statistics describe.
func (r *request) toSeeValues(table *schema.Table, s schema.Statistics) error {
	c := r.catalog()
	for _, column := range table.Columns {
		key := schema.ColumnKey{ID: column.ID}
		switch {
		case !s.Uses(column.ID):
		case !c.Allowance(schema.Select, table.Object).Covers(key):
			return catalog.Refusal(schema.Select, c.ObjectSecurable(table.Object))
		case column.Mask != nil && !c.Allowance(schema.Unmask, table.Object).Covers(key):
			return catalog.Refusal(schema.Unmask, c.ObjectSecurable(table.Object))
		}
	}
	return r.pastFilter(table)
}

// statisticsToShow also takes the name of a column that has statistics.
func (r *request) statisticsToShow(table *schema.Table, name ast.Ident) (schema.Statistics, error) {
	s, err := r.findStatistics(table, name)
	if i := table.Find(name.Text); err != nil && i >= 0 {
		if onColumn, ok := r.statistics.On(table, table.Columns[i].ID); ok {
			return onColumn, nil
		}
	}
	if err == nil && len(s.Columns) == 0 {
		return s, sqlerr.New(sqlerr.WrongObjectType, "index %q has no key, and so no histogram", s.Name).At(name.Offset())
	}
	return s, err
}

func (r *request) showStatistics(s *ast.ShowStatistics) (string, error) {
	entry, err := r.catalog().Relation(s.Table)
	switch {
	case err != nil:
		return "", err
	case !r.catalog().Sees(entry.Relation()):
		return "", r.onEntry(entry, schema.Select, schema.ViewDefinition)
	case entry.Table == nil:
		return "", sqlerr.New(sqlerr.WrongObjectType, "%q is not a table", s.Table).At(s.Table.Offset())
	}
	table := entry.Table
	shown, err := r.statisticsToShow(table, s.Name)
	if err = cmp.Or(err, r.toSeeValues(table, shown)); err != nil {
		return "", err
	}
	profile, err := r.freshProfile(table, shown)
	if err != nil {
		return "", err
	}
	a := vector.NewArena(r.Memory)
	defer a.Release()
	for i, part := range s.Parts {
		if i > 0 {
			r.client.Complete("DBCC")
		}
		report := system.StatisticsReport(part, shown, profile)
		out, err := r.client.Rows(reportFields(report))
		if err == nil {
			err = report.Rows(r.systemContext(), table, a, func(b *vector.Batch) error { return out.Deliver(out.Encode(a, b), b.Len) })
		}
		if err != nil {
			return "", err
		}
	}
	return "DBCC", nil
}
