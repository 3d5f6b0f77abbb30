package plantest

import (
	"testing"

	"mppd/internal/control/catalog"
	"mppd/internal/data/collate"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/dml"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/parser"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
	"mppd/internal/store/manifest"
)

// Parse returns the first statement of a text, which must be an S.
func Parse[S ast.Statement](t testing.TB, d dialect.Dialect, sql string) S {
	t.Helper()
	steps, err := parser.Script(sql, d.Only())
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	statement, ok := steps[0].Statement.(S)
	if !ok {
		t.Fatalf("%s is a %T", sql, steps[0].Statement)
	}
	return statement
}

// ParseExpr returns the syntax tree of an expression, which must be valid.
func ParseExpr(t testing.TB, d dialect.Dialect, sql string) ast.Expr {
	t.Helper()
	e, err := parser.Expr(sql, d)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return e
}

// Bind returns the checked plan of a statement, before any rewrite.
func Bind(c catalog.Catalog, sql string) (*plan.Query, error) {
	steps, err := parser.Script(sql, c.InDialect.Only())
	if err != nil {
		return nil, err
	}
	query, err := dml.Statement(c, steps[0].Statement, nil)
	if err != nil {
		return nil, err
	}
	return query, plan.Check(query)
}

// Bound is Bind for a statement that must be valid.
func Bound(t testing.TB, c catalog.Catalog, sql string) *plan.Query {
	t.Helper()
	query, err := Bind(c, sql)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return query
}

// BindExpr binds an expression over some columns.
func BindExpr(d dialect.Dialect, sql string, columns ...*expr.Column) (*expr.Expr, error) {
	e, err := parser.Expr(sql, d)
	if err != nil {
		return nil, err
	}
	block := &bind.Block{Node: &plan.Values{Columns: columns}}
	for _, c := range columns {
		block.Columns = append(block.Columns, bind.Visible{Field: plan.Field{Name: c.Name, Column: c}})
	}
	empty := catalog.Catalog{Snapshot: manifest.EmptySnapshot(), Of: &schema.Database{Collation: collate.Default}, InDialect: d}
	return bind.Run(empty, nil, func(b *bind.Binder) *expr.Expr { return b.Expr(block, e) })
}

// Nodes lists those of one kind in a query and its CTEs, each after those that it reads.
func Nodes[N plan.Node](q *plan.Query) (found []N) {
	for _, node := range plan.PostOrder(q.Root) {
		if n, ok := node.(N); ok {
			found = append(found, n)
		}
	}
	return found
}
