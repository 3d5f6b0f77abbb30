package bind

import (
	"slices"
	"strings"

	"mppd/internal/data/collate"
	"mppd/internal/data/convert"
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
		b.SetDefault(&column, c.Default)
	}
	return column
}

// SetDefault checks the expression of a column's default. If that only names a sequence, the text is made to name its schema too.
func (b *Binder) SetDefault(column *schema.Column, e ast.Expr) {
	column.DefaultDialect = b.Dialect
	b.DefaultValue(e, *column)
	if call, ok := e.(*ast.Call); ok && strings.EqualFold(call.Last().Text, "nextval") {
		if s := b.constantSequence(call); s != nil {
			column.Default = s.NextValue()
		}
	}
}

// AddColumn gives a table one more column, if its name is free and there is room.
func AddColumn(table *schema.Table, column schema.Column, at ast.Node) {
	switch {
	case table.Find(column.Name) >= 0:
		panic(ast.ErrorAt(at, sqlerr.DuplicateColumn, "column %q is defined twice", column.Name))
	case len(table.Columns) == maxTableColumns:
		panic(ast.ErrorAt(at, sqlerr.TooManyColumns, "a table has at most %d columns", maxTableColumns))
	case !column.Type.IsStorable():
		panic(sqlerr.Unsupported("a column of type %s", column.Type).At(at.Offset()).Hint("Store it as jsonb or text, and convert it in the query."))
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

// Condition binds that of a CHECK constraint over a table's columns. It returns those, and the place of each name that it uses.
func (b *Binder) Condition(table *schema.Table, e ast.Expr) (condition *expr.Expr, columns []*expr.Column, names map[ast.Node]int) {
	r, scan := b.Scan(table)
	k := &Block{Node: scan, Columns: Show(r.Fields, "", "", ast.Alias{}), Clause: "a check constraint"}
	condition, names = b.Predicate(k, e), map[ast.Node]int{}
	if k.Node != plan.Node(scan) || condition.Any(func(e *expr.Expr) bool { return e.Op == expr.OpParam || e.Function == function.ReadVariable }) {
		panic(ast.ErrorAt(e, sqlerr.InvalidTableDefinition, "a check constraint cannot use a subquery, a parameter or a variable"))
	}
	for ref, at := range b.places {
		if i := slices.Index(scan.Columns, ref.Column); i >= 0 {
			names[at] = i
		}
	}
	return condition, scan.Columns, names
}

// Broken returns the test for a row that breaks one of a table's checks, given the value of each column.
func (b *Binder) Broken(table *schema.Table, check schema.Check, values []*expr.Column, use ast.Node) *expr.Expr {
	return stored(use, "check constraint "+check.Name, func() *expr.Expr {
		defer b.InDialect(check.Dialect)()
		e, err := parser.Expr(check.Text, check.Dialect)
		ast.Must(use, err)
		condition, columns, _ := b.Condition(table, e)
		given := expr.Substitution{}
		for i, c := range columns {
			given[c] = AsType(values[i], c.Type)
		}
		return expr.Predicate(expr.OpSame, given.Apply(condition), expr.False)
	})
}

// AsType returns a value that was assigned to a column, and left as it was, as the column's type.
func AsType(value *expr.Column, t types.Type) *expr.Expr {
	if value.Type == t {
		return value.Ref()
	}
	return expr.Cast(value.Ref(), t, convert.Explicit)
}
