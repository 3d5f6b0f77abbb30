package session

import (
	"context"

	"mppd/internal/compute/eval"
	"mppd/internal/control/advisor"
	"mppd/internal/control/catalog"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// recognize copies an optimized plan for the advisor, before it is cut into steps.
func (r *request) recognize(query *plan.Query) (recorded, alone *advisor.Statement) {
	switch s := r.statement.Statement.(type) {
	case *ast.Explain:
		if s.Recommend {
			alone = advisor.NewStatement(query)
		}
	case *ast.Query, *ast.Insert, *ast.Change, *ast.Merge, *ast.CreateTable, *ast.Copy, *ast.DeclareCursor:
	default: // a query of the server's own, as for statistics
		return nil, nil
	}
	return r.workload.Recognize(r.database.ID, query), alone
}

// advise recommends distributions for one statement or, given nil, for the database's workload. Workers may call it.
func (s *Services) advise(ctx context.Context, c catalog.Catalog, only *advisor.Statement) ([]advisor.Recommendation, error) {
	w := advisor.Warehouse{Catalog: c, Nodes: s.Cluster.Nodes(), Distributions: s.Store.Distributions()}
	w.Sample = func(table *schema.Table, position int) []types.Value {
		return s.sampleColumn(storage{Snapshot: c.Snapshot, Store: s.Store}, table, position)
	}
	if only != nil {
		return advisor.Advise(ctx, w, []*advisor.Statement{only}, true)
	}
	return advisor.Advise(ctx, w, s.workload.Statements(c.Of.ID), false)
}

func (s *Services) sampleColumn(from storage, table *schema.Table, position int) []types.Value {
	o := &oracle{Context: eval.Context{Scratch: vector.NewArena(s.Memory), Lasting: vector.NewArena(s.Memory)}, storage: from}
	defer o.release()
	scan, maker := &plan.Scan{Table: table}, expr.ColumnMaker{}
	for _, c := range table.Columns {
		scan.Columns = append(scan.Columns, maker.New(c.Name, c.Type))
	}
	sample := o.sample(scan, scan.Columns[position:position+1])
	column, values := sample.Flat(o.Scratch, 0), make([]types.Value, sample.Len)
	for i := range values {
		values[i] = column.Value(i)
	}
	return values
}
