package bind

import (
	"slices"

	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind/grouping"
	"mppd/internal/sql/bind/over"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// A Visible is a column as a FROM clause shows it.
type Visible struct {
	plan.Field
	otherName     string
	schema, table string
	// merged hides the column from * and bare names, because USING has put another in its place.
	merged bool
	// isOptional says that an outer join may have left its row out. Then one that marksRow is NULL, and only then.
	isOptional, marksRow bool
	// refusal is set for a column that the user may not read.
	refusal func(at ast.Node) error
	// rowset is set for the first column of an OPENROWSET.
	rowset *plan.Scan
}

// A Block is one SELECT, or the like, while its expressions are being bound.
type Block struct {
	outer   *Block
	Node    plan.Node
	Columns []Visible

	// Clause names the clause being bound if it takes no aggregates.
	Clause        string
	Aggregates    []expr.Aggregate
	groupingCalls []grouping.BoundCall
	keyCalls      keyCalls
	// barsWindows names the clause being bound if it takes aggregates, but no window functions.
	barsWindows string
	windows     []ast.NamedWindow
	// windowCalls range over the grouped rows, and withinGroups over the rows of each group.
	windowCalls, withinGroups []over.Call
	// sets is the set-returning functions of the select list.
	sets expansion
	// While deferring, subqueries wait in deferred, because what they join is not built yet.
	deferring bool
	deferred  []*plan.Join
	// skips has the conditions, in order, under which the expression being bound is not evaluated.
	skips []*expr.Expr
	// inFunction is set while a scalar function's body is bound, which runs anew for each row.
	inFunction bool
}

// attach joins a subquery to the rows of the block.
func (k *Block) attach(subquery *plan.Join) {
	subquery.Guard, subquery.PerRow = k.guard(), subquery.PerRow || k.inFunction
	if k.deferring {
		k.deferred = append(k.deferred, subquery)
	} else {
		subquery.Left, k.Node = k.Node, subquery
	}
}

// Under returns the column as one of a table with another name.
func (v Visible) Under(table string) Visible {
	v.schema, v.table = "", table
	return v
}

// IsReadable reports whether the user may read the column.
func (v *Visible) IsReadable() bool { return v.refusal == nil }

func (v *Visible) isIn(table ast.Name) bool {
	schema := table.Qualifier(1)
	return collate.SameName(v.table, table.Last().Text) && (schema == "" || collate.SameName(v.schema, schema))
}

func (v *Visible) answersTo(name ast.Name) bool {
	last := name.Last().Text
	if !collate.SameName(v.Name, last) && !collate.SameName(v.otherName, last) {
		return false
	}
	if len(name) == 1 {
		return !v.merged
	}
	return v.isIn(name[:len(name)-1])
}

// find returns the position of the column with a name, or -1.
func find(columns []Visible, name ast.Name) int {
	found := -1
	for i := range columns {
		if !columns[i].answersTo(name) {
			continue
		}
		if found >= 0 {
			panic(ast.ErrorAt(name, sqlerr.AmbiguousColumn, "column %q is ambiguous", name).Hint("Put its table's name before it."))
		}
		found = i
	}
	return found
}

// Resolve finds a column in the block or, failing that, in the nearest one around it.
func (k *Block) Resolve(name ast.Name) *Visible {
	var known []string
	table := name[:len(name)-1]
	for at := k; at != nil; at = at.outer {
		if i := find(at.Columns, name); i >= 0 {
			at.Columns[i].checkReadable(name)
			return &at.Columns[i]
		}
		for _, v := range at.Columns {
			if len(table) == 0 || v.isIn(table) {
				known = append(known, v.Name)
			}
		}
		if len(table) > 0 && len(known) > 0 {
			break
		}
	}
	if len(table) > 0 && len(known) == 0 {
		panic(notInFrom(table))
	}
	panic(ast.ErrorAt(name, sqlerr.UndefinedColumn, "column %q does not exist", name).Suggest(name.Last().Text, slices.Values(known)))
}

func notInFrom(table ast.Name) *sqlerr.Error {
	return ast.ErrorAt(table, sqlerr.UndefinedTable, "there is no table %q in the FROM clause", table).
		Hint("A table that has an alias goes by the alias alone.")
}

// star returns the columns that * or t.* stands for.
func (k *Block) star(star *ast.Star) (columns []Visible) {
	for _, v := range k.Columns {
		if !v.Hidden && (star.Table == nil && !v.merged || star.Table != nil && v.isIn(star.Table)) {
			v.checkReadable(star)
			columns = append(columns, v)
		}
	}
	switch {
	case columns != nil:
		return columns
	case star.Table != nil && k.outer != nil:
		return k.outer.star(star)
	case star.Table != nil:
		panic(notInFrom(star.Table))
	}
	panic(ast.ErrorAt(star, sqlerr.Syntax, "SELECT * needs a FROM clause"))
}

// Show makes the fields of a relation visible under a table's name, or under an alias if it has one.
func Show(fields []plan.Field, schema, table string, alias ast.Alias) []Visible {
	if alias.Name.Text != "" {
		schema, table = "", alias.Name.Text
	}
	columns := make([]Visible, len(fields))
	for i, f := range renamed(fields, alias.Columns) {
		columns[i] = Visible{Field: f, schema: schema, table: table}
	}
	return columns
}

// renamed gives the first fields other names.
func renamed(fields []plan.Field, names []ast.Ident) []plan.Field {
	if len(names) > len(fields) {
		panic(ast.ErrorAt(names[len(fields)], sqlerr.InvalidColumnReference, "%d names are given for %d columns", len(names), len(fields)))
	}
	fields = slices.Clone(fields)
	for i, name := range names {
		fields[i].Name = name.Text
	}
	return fields
}
