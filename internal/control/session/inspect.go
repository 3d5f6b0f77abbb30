package session

import (
	"mppd/internal/control/system"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

func init() {
	register(handler[*ast.Inspect]{readsDatabase, (*request).inspect, func(_ *request, s *ast.Inspect) (Description, error) {
		return Description{Fields: reportFields(system.ReportFor(s))}, nil
	}})
}

func reportFields(report *system.Report) (fields []plan.Field) {
	if report == nil {
		return nil
	}
	for _, c := range report.Columns {
		fields = append(fields, plan.Field{Name: c.Name, Column: &expr.Column{Name: c.Name, Type: c.Type}})
	}
	return fields
}

func (r *request) inspect(s *ast.Inspect) (string, error) {
	switch s.Command {
	case ast.DropCleanBuffers:
		r.Store.EmptyCache()
	case ast.FreeProcCache:
		r.scripts.Purge()
	default:
		return "DBCC", r.sendReport(system.ReportFor(s), s.Table)
	}
	return "DBCC", nil
}

func (r *request) sendReport(report *system.Report, name ast.Name) error {
	var table *schema.Table
	if name != nil {
		entry, err := r.catalog().Relation(name)
		if err != nil {
			return err
		}
		if table = entry.Table; table == nil || table.System {
			return sqlerr.New(sqlerr.WrongObjectType, "%q is not a stored table", name).At(name.Offset())
		}
	}
	out, err := r.client.Rows(reportFields(report))
	if err != nil {
		return err
	}
	a := vector.NewArena(r.Memory)
	defer a.Release()
	return report.Rows(r.systemContext(), table, a, func(b *vector.Batch) error { return out.Deliver(out.Encode(a, b), b.Len) })
}
