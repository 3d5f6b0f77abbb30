// Package dml binds the statements that read or change rows: SELECT, INSERT, UPDATE, DELETE, MERGE and loads.
package dml

import (
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind"
	"mppd/internal/sql/plan"
)

// Statement binds a query, INSERT, UPDATE, DELETE or MERGE. The plan's Params gives
// a type to each parameter that params has none for; such a plan describes the
// statement, but to run it, bind again with them.
func Statement(catalog bind.Catalog, statement ast.Statement, params []types.Type) (*plan.Query, error) {
	return run(catalog, params, func(b *binder) *plan.Query {
		b.Hints = *statement.Hinted()
		switch s := statement.(type) {
		case *ast.Insert:
			return b.Finish(b.insert(s))
		case *ast.Change:
			return b.Finish(b.change(s))
		case *ast.Merge:
			return b.Finish(b.merge(s))
		case *ast.Query:
			return b.Finish(b.Typed(b.Query(s, nil), b.TextType()))
		}
		panic(sqlerr.Unsupported("this kind of statement here").At(statement.Offset()))
	})
}

type binder struct{ *bind.Binder }

func run[T any](catalog bind.Catalog, params []types.Type, with func(*binder) T) (T, error) {
	return bind.Run(catalog, params, func(b *bind.Binder) T { return with(&binder{Binder: b}) })
}
