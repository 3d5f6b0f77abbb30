package bind

import (
	"slices"

	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind/typing"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/parser"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// Column binds the definition of one.
func (b *Binder) Column(c ast.ColumnDefinition) schema.Column {
	column := schema.Column{Name: c.Name.Text, Type: b.ColumnType(b.TypeNamed(c.Type)), NotNull: c.NotNull || c.Identity != nil}
	column.Default, column.DefaultName, column.Identity, column.Mask = c.DefaultText, c.DefaultName.Text, c.Identity, c.Mask
	if c.Collation.Text != "" {
		if !column.Type.IsText() {
			panic(ast.ErrorAt(c.Collation, sqlerr.TypeMismatch, "%s has no collation", column.Type))
		}
		column.Type = typing.Collated(column.Type, b.CollationNamed(c.Collation))
	}
	if c.Default != nil {
		column.DefaultDialect = b.Dialect
		b.DefaultValue(c.Default, column)
	}
	return column
}

// AddColumn gives a table one more column, if its name is free and there is room.
func AddColumn(table *schema.Table, column schema.Column, at ast.Node) {
	switch {
	case table.Find(column.Name) >= 0:
		panic(ast.ErrorAt(at, sqlerr.DuplicateColumn, "column %q is defined twice", column.Name))
	case len(table.Columns) == maxTableColumns:
		panic(ast.ErrorAt(at, sqlerr.TooManyColumns, "a table has at most %d columns", maxTableColumns))
	case !column.Type.IsStorable():
		panic(sqlerr.Unsupported("a column of type %s", column.Type).At(at.Offset()))
	}
	column.ID = table.NextColumnID()
	table.Columns = append(table.Columns, column)
}

// NamedFields gives the fields of a CTAS or view their names, and checks that each has its own.
func NamedFields(fields []plan.Field, names []ast.Ident, at ast.Node) []plan.Field {
	if names != nil && len(names) != len(fields) {
		panic(ast.ErrorAt(names[0], sqlerr.InvalidTableDefinition, "%d names are given for %d columns", len(names), len(fields)))
	}
	fields = renamed(fields, names)
	for i, f := range fields {
		if f.Name == unnamed {
			panic(ast.ErrorAt(at, sqlerr.InvalidTableDefinition, "column %d of the query has no name", i+1).Hint("Give it one with AS."))
		}
		if slices.ContainsFunc(fields[:i], func(other plan.Field) bool { return collate.SameName(other.Name, f.Name) }) {
			panic(ast.ErrorAt(at, sqlerr.DuplicateColumn, "the query has two columns named %q", f.Name))
		}
	}
	return fields
}

func nextIdentity(column schema.Column) *expr.Expr {
	step := expr.Const(types.BigInt, types.IntValue(column.Identity.Step))
	return expr.New(expr.Head{Op: expr.OpCall, Type: column.Type, Function: function.NextIdentity}, step)
}

// Positions resolves a list of a table's columns. No list means all of them.
func Positions(table *schema.Table, names []ast.Ident) (list []int) {
	for i := range table.Columns {
		if names == nil {
			list = append(list, i)
		}
	}
	for _, name := range names {
		i := table.Find(name.Text)
		if i < 0 {
			panic(ast.ErrorAt(name, sqlerr.UndefinedColumn, "column %q does not exist in table %q", name.Text, table.Name).
				Suggest(name.Text, slices.Values(table.ColumnNames())))
		} else if slices.Contains(list, i) {
			panic(ast.ErrorAt(name, sqlerr.DuplicateColumn, "column %q is listed twice", name.Text))
		}
		list = append(list, i)
	}
	return list
}

// DefaultOf returns what a column holds when a statement gives it no value.
func (b *Binder) DefaultOf(column schema.Column, use ast.Node) *expr.Expr {
	if column.Identity != nil {
		return nextIdentity(column)
	}
	if column.Default == "" {
		return expr.Const(column.Type, types.Null)
	}
	return stored(use, "default of column "+column.Name, func() *expr.Expr {
		defer b.InDialect(column.DefaultDialect)()
		e, err := parser.Expr(column.Default, b.Dialect)
		ast.Must(use, err)
		return b.DefaultValue(e, column)
	})
}

// DefaultValue binds the expression of a column's default.
func (b *Binder) DefaultValue(e ast.Expr, column schema.Column) *expr.Expr {
	value := b.Assign(b.Expr(&Block{Node: plan.OneRow(), Clause: "a default"}, e), column, e)
	if value.Any(func(e *expr.Expr) bool {
		return e.Op == expr.OpColumn || e.Op == expr.OpParam || e.Function == function.ReadVariable
	}) {
		panic(ast.ErrorAt(e, sqlerr.InvalidTableDefinition, "a default cannot use a subquery, a parameter or a variable"))
	}
	return value
}
