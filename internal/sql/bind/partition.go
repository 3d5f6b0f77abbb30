package bind

import (
	"slices"

	"mppd/internal/data/convert"
	"mppd/internal/data/keys"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// MaxPartitions is the most partitions that a table has.
const MaxPartitions = 15_000

func (b *binder) partitioning(table *schema.Table, s *ast.Partitioning) *schema.Partitioning {
	column := table.Columns[positions(table, []ast.Ident{s.Column})[0]]
	if len(s.Boundaries) >= MaxPartitions {
		panic(errorAt(s.Column, sqlerr.LimitExceeded, "a table has at most %d partitions", MaxPartitions))
	}
	p := &schema.Partitioning{Column: column.ID, Right: s.Right}
	for _, e := range s.Boundaries {
		value := b.boundary(e, column)
		at, found := FindBoundary(p, value, column.Type)
		if found {
			panic(errorAt(e, sqlerr.InvalidTableDefinition, "this partition boundary is listed twice"))
		}
		p.Boundaries = slices.Insert(p.Boundaries, at, schema.BoundaryAt(value))
	}
	return p
}

// FindBoundary returns the place that a value of type t has, or would have, among the boundaries.
func FindBoundary(p *schema.Partitioning, value types.Value, t types.Type) (at int, found bool) {
	return slices.BinarySearchFunc(p.Boundaries, value, func(b schema.Boundary, v types.Value) int {
		return keys.CompareValues(b.Value(), v, t)
	})
}

// Boundary returns the value of a partition boundary on a column.
func Boundary(catalog Catalog, e ast.Expr, column schema.Column) (types.Value, error) {
	return run(catalog, nil, func(b *binder) types.Value { return b.boundary(e, column) })
}

func (b *binder) boundary(e ast.Expr, column schema.Column) types.Value {
	written := b.expr(&block{node: plan.OneRow(), clause: "a partition boundary"}, e)
	if written.Op != expr.OpConst || written.Value.Null {
		panic(errorAt(e, sqlerr.InvalidTableDefinition, "a partition boundary must be a constant, and not NULL"))
	}
	stored := b.convert(b.assign(written, column, e), column.Type, convert.Store, column.Name, e)
	if written.Type.IsExact() && column.Type.IsExact() {
		if back := b.convert(stored, written.Type, convert.Explicit, "", e); back.Value != written.Value {
			panic(errorAt(e, sqlerr.InvalidParameter, "this partition boundary does not convert to %s without loss", column.Type))
		}
	}
	return stored.Value
}
