package ddl

import (
	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind"
	"mppd/internal/sql/dml"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

const maxHashColumns = 8

// Table binds CREATE TABLE to a definition for the given object. For CTAS it
// also returns the plan that fills the table.
func Table(catalog bind.Catalog, s *ast.CreateTable, object schema.Object, params []types.Type, evaluate Evaluator) (table *schema.Table, fill *plan.Query, err error) {
	table, err = run(catalog, params, func(b *binder) *schema.Table {
		b.evaluate = evaluate
		table := &schema.Table{Object: object, OnCommit: s.OnCommit}
		b.addColumns(table, s)
		if s.Query != nil {
			r := b.columnsFromQuery(table, s)
			table.Distribution = distribution(table, s.Options)
			inheritIdentity(table, r)
			fill = b.Finish(bind.Relation{Node: dml.Insert(b.Binder, table, r, bind.Positions(table, nil), s.Query)})
		} else {
			table.Distribution = distribution(table, s.Options)
		}
		b.design(table, s)
		for _, like := range s.Like {
			b.copyConstraints(table, like)
		}
		checkColumns(table, s.Name)
		return table
	})
	return table, fill, err
}

// columnsFromQuery binds the query of a CTAS, and gives the table its columns.
func (b *binder) columnsFromQuery(table *schema.Table, s *ast.CreateTable) bind.Relation {
	b.Hints = s.Hints
	r := b.Typed(b.Query(s.Query, nil), types.Int)
	for _, f := range bind.NamedFields(r.Fields, s.ColumnNames, s.Query) {
		t := b.ColumnType(f.Column.Type.Spelled()).Plain()
		t.Strength = types.Coercible
		if t.IsBinary() {
			t.Collation = collate.Exact
		}
		bind.AddColumn(table, schema.Column{Name: f.Name, Type: t, NotNull: f.NotNull}, s.Query)
	}
	return r
}

func distribution(table *schema.Table, options ast.TableOptions) schema.Distribution {
	switch keys := options.HashColumns; {
	case options.Replicate:
		return schema.Distribution{Method: schema.Replicate}
	case keys == nil:
		return schema.Distribution{Method: schema.RoundRobin}
	case len(keys) > maxHashColumns:
		panic(ast.ErrorAt(keys[maxHashColumns], sqlerr.TooManyColumns, "HASH takes at most %d columns", maxHashColumns))
	}
	d := schema.Distribution{Method: schema.Hash}
	for _, i := range bind.Positions(table, options.HashColumns) {
		d.Keys = append(d.Keys, table.Columns[i].ID)
	}
	return d
}
