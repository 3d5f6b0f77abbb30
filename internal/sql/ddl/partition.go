package ddl

import (
	"slices"

	"mppd/internal/data/convert"
	"mppd/internal/data/keys"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

const maxPartitions = 15_000

func (b *binder) partitioning(table *schema.Table, s *ast.Partitioning) *schema.Partitioning {
	column := table.Columns[bind.Positions(table, []ast.Ident{s.Column})[0]]
	if len(s.Boundaries) >= maxPartitions {
		panic(ast.ErrorAt(s.Column, sqlerr.LimitExceeded, "a table has at most %d partitions", maxPartitions))
	}
	p := &schema.Partitioning{Column: column.ID, Right: s.Right}
	for _, e := range s.Boundaries {
		value := b.boundary(b.evaluated(e), column, e)
		at, found := findBoundary(p, value, column.Type)
		if found {
			panic(ast.ErrorAt(e, sqlerr.InvalidTableDefinition, "this partition boundary is listed twice"))
		}
		p.Boundaries = slices.Insert(p.Boundaries, at, schema.BoundaryAt(value))
	}
	return p
}

// findBoundary returns the place that a value of type t has, or would have, among the boundaries.
func findBoundary(p *schema.Partitioning, value types.Value, t types.Type) (at int, found bool) {
	return slices.BinarySearchFunc(p.Boundaries, value, func(b schema.Boundary, v types.Value) int {
		return keys.CompareValues(b.Value(), v, t)
	})
}

// Evaluator runs an expression as a query of its own, and returns its value as a constant.
type Evaluator func(ast.Expr) (*expr.Expr, error)

// evaluated returns the value that a boundary or a partition's number has now.
func (b *binder) evaluated(e ast.Expr) *expr.Expr {
	bound := b.settled(b.Expr(&bind.Block{Node: plan.OneRow(), Clause: "a partition"}, e), e)
	if bound.Op != expr.OpConst {
		var err error
		bound, err = b.evaluate(e)
		ast.Must(e, err)
	}
	if bound.Value.Null {
		panic(ast.ErrorAt(e, sqlerr.InvalidTableDefinition, "a partition's boundary or number cannot be NULL"))
	}
	return bound
}

// settled does the casts of a constant that were left for the session's order of dates or time zone.
func (b *binder) settled(e *expr.Expr, at ast.Node) *expr.Expr {
	if e.Op != expr.OpCast {
		return e
	}
	operand := b.settled(e.Args[0], at)
	if operand.Op != expr.OpConst {
		return e
	}
	cast := e.Conversion()
	cast.Order, cast.Zone = b.Catalog.DateOrder(), b.Catalog.Zone()
	value, err := cast.Value(operand.Value)
	ast.Must(at, err)
	return expr.Const(e.Type, value)
}

// PartitionNumber returns the partition of a table that an expression numbers, counting from zero.
func PartitionNumber(catalog bind.Catalog, table *schema.Table, e ast.Expr, params []types.Type, evaluate Evaluator) (int, error) {
	return run(catalog, params, func(b *binder) int {
		b.evaluate = evaluate
		n := b.Coerce(b.evaluated(e), types.BigInt, e).Value.Int()
		if n < 1 || n > int64(table.Partitions()) {
			panic(ast.ErrorAt(e, sqlerr.InvalidParameter, "table %q has no partition %d: it has %d", table.Name, n, table.Partitions()))
		}
		return int(n - 1)
	})
}

// Range returns a copy of a table after SPLIT or MERGE, and the place of the boundary that is added or removed.
func Range(catalog bind.Catalog, old *schema.Table, s *ast.AlterRange, params []types.Type, evaluate Evaluator) (table *schema.Table, at int, err error) {
	table, err = run(catalog, params, func(b *binder) *schema.Table {
		b.evaluate = evaluate
		if old.Partitioning == nil {
			panic(ast.ErrorAt(s.Table, sqlerr.WrongObjectType, "table %q is not partitioned", old.Name))
		}
		changed, p := *old, *old.Partitioning
		column := old.Column(p.Column)
		value := b.boundary(b.evaluated(s.Boundary), column, s.Boundary)
		var found bool
		switch at, found = findBoundary(&p, value, column.Type); {
		case s.Split && found:
			panic(ast.ErrorAt(s.Boundary, sqlerr.InvalidTableDefinition, "table %q already has this partition boundary", old.Name))
		case s.Split && old.Partitions() == maxPartitions:
			panic(ast.ErrorAt(s.Boundary, sqlerr.LimitExceeded, "a table has at most %d partitions", maxPartitions))
		case s.Split:
			p.Boundaries = slices.Insert(slices.Clone(p.Boundaries), at, schema.BoundaryAt(value))
		case found:
			p.Boundaries = slices.Delete(slices.Clone(p.Boundaries), at, at+1)
		default:
			panic(ast.ErrorAt(s.Boundary, sqlerr.InvalidTableDefinition, "table %q has no such partition boundary", old.Name))
		}
		changed.Partitioning = &p
		return &changed
	})
	return table, at, err
}

func (b *binder) boundary(written *expr.Expr, column schema.Column, e ast.Expr) types.Value {
	stored := b.settled(b.Convert(b.Assign(written, column, e), column.Type, convert.Store, column.Name, e), e)
	if column.Type.IsFloat() { // which few decimal fractions are, exactly
		return stored.Value
	}
	if written.Type.IsText() && (column.Type.IsTimestamp() || column.Type.Kind == types.KindDate) {
		written = b.Convert(written, types.DateTime2, convert.Explicit, "", e)
	}
	pair := b.Comparable([]*expr.Expr{b.settled(written, e), stored}, e)
	if keys.CompareValues(b.settled(pair[0], e).Value, pair[1].Value, pair[1].Type) != 0 {
		panic(ast.ErrorAt(e, sqlerr.InvalidParameter, "this partition boundary does not convert to %s without loss", column.Type))
	}
	return stored.Value
}
