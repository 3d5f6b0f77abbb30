package dml

import (
	"slices"

	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/fileoptions"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// bulkInsert binds BULK INSERT. Its file has a field for every column, and that of an IDENTITY column is dropped unless it is to be kept.
func (b *binder) bulkInsert(s *ast.CopyInto) *plan.Query {
	options, keepsNulls := fileoptions.BulkInsert(s)
	table := b.StoredTable(s.Table)
	b.Require(schema.Insert, table.Object, s.Table)
	files, targets := b.LoadedFiles(s.From, options, s), bind.Positions(table, nil)
	files.Match = plan.AllFields
	for i, column := range table.Columns {
		if column.Identity != nil && !options.IdentityInsert || column.Default != "" && !keepsNulls {
			column.NotNull = false
		}
		files.Columns = append(files.Columns, plan.FileColumn{Column: column, Field: i})
	}
	r := b.ReadFiles(files)
	if !keepsNulls {
		b.fillDefaults(&r, table.Columns, s)
	}
	if i := table.IdentityPosition(); i >= 0 && !options.IdentityInsert {
		r.Fields, targets = slices.Delete(r.Fields, i, i+1), slices.Delete(targets, i, i+1)
	}
	return b.Finish(bind.Relation{Node: Insert(b.Binder, table, r, targets, s)})
}

// fillDefaults replaces the NULLs in each field of r by the default of its column.
func (b *binder) fillDefaults(r *bind.Relation, columns []schema.Column, at ast.Node) {
	for i, column := range columns {
		if column.Default != "" {
			b.fillNulls(r, i, b.DefaultOf(column, at), at)
		}
	}
}

func (b *binder) fillNulls(r *bind.Relation, field int, with *expr.Expr, at ast.Node) {
	given := r.Fields[field].Column
	value := b.Coalesce([]*expr.Expr{given.Ref(), with}, at)
	r.Fields[field].Column = b.Maker.New(given.Name, value.Type)
	r.Node = plan.Define(r.Node, plan.Definition{Column: r.Fields[field].Column, Value: value})
}
