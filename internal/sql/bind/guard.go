package bind

import (
	"slices"

	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind/mask"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/parser"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// Guard is what the binder needs to know of who is asking. Every table and view that a statement
// names passes through this file, which applies permissions, row filters and masks.
type Guard interface {
	// Allowance says how much of an object the user has a permission on.
	Allowance(p schema.Permission, o schema.Object) schema.Allowance
	// RequireOnDatabase fails unless the user has a permission on the database.
	RequireOnDatabase(p schema.Permission) error
	// RowFilter returns the filter on a table and its policy, or a nil policy.
	RowFilter(table schema.ID) (*schema.Policy, schema.RowFilter)
	// Trusted returns the catalog as one with every permission sees it.
	Trusted() Catalog
}

func denied(p schema.Permission, o schema.Object, at ast.Node) *sqlerr.Error {
	return ast.ErrorAt(at, sqlerr.InsufficientPrivilege, "the %s permission was denied on object %q", p, o.QualifiedName())
}

func deniedColumn(p schema.Permission, o schema.Object, column string, at ast.Node) *sqlerr.Error {
	return ast.ErrorAt(at, sqlerr.InsufficientPrivilege, "the %s permission was denied on column %q of %q", p, column, o.QualifiedName())
}

// Require fails the statement unless the user has a permission on the whole of an object.
func (b *Binder) Require(p schema.Permission, o schema.Object, at ast.Node) {
	if !b.Catalog.Allowance(p, o).All() {
		panic(denied(p, o, at))
	}
}

// admit returns the table or view that a FROM clause names, or nil for a CTE. The user must be
// able to read some of it or, if it is what the statement changes, to change it in some way.
func (b *Binder) admit(t *ast.Table, isTarget bool) *schema.Entry {
	if b.FindCTE(t.Name) != nil {
		return nil
	}
	entry, err := b.Catalog.Relation(t.Name)
	ast.Must(t, err)
	holds := func(p schema.Permission) bool { return b.Catalog.Allowance(p, entry.Relation()).Any() }
	switch {
	case holds(schema.Select):
	case !isTarget:
		if through := b.Catalog.Allowance(schema.Select, entry.Relation()).Through; through != "" {
			ast.Must(t, b.Catalog.RequireOnDatabase(through))
		}
		panic(denied(schema.Select, entry.Relation(), t))
	case !holds(schema.Insert) && !holds(schema.Update) && !holds(schema.Delete):
		panic(ast.ErrorAt(t, sqlerr.InsufficientPrivilege, "permission to change %q was denied", entry.Relation().QualifiedName()))
	}
	return entry
}

// A layer is a table or view that a change may pass through, as the statement or view that names it sees it.
type layer struct {
	guard   Guard
	entry   *schema.Entry
	fields  []plan.Field
	carries expr.Set // with the row IDs of the scans beneath
}

// secure returns the rows of a table or view that the user may see, and notes which columns are masked.
func (b *Binder) secure(entry *schema.Entry, r Relation, at ast.Node) Relation {
	if b.tracing {
		b.Target.layers = append(b.Target.layers, layer{b.Catalog, entry, r.Fields, r.Node.Output()})
	}
	if table := entry.Table; table != nil {
		b.noteMasks(table, r.Fields)
		if policy, filter := b.Catalog.RowFilter(table.ID); policy != nil && policy.Enabled {
			b.filtered = true
			r.Node = stored(at, "security policy "+policy.QualifiedName(), func() plan.Node {
				return b.filterRows(r, table, filter, policy.SchemaBound)
			})
		}
	}
	return r
}

// withhold puts NULL in place of each of a block's columns that the user may not read, and makes it an error to name one.
func (b *Binder) withhold(k *Block, entry *schema.Entry, fields []plan.Field) {
	allowance := b.Catalog.Allowance(schema.Select, entry.Relation())
	if allowance.All() {
		return
	}
	var blanks []plan.Definition
	for i, f := range fields {
		if !allowance.Covers(entry.ColumnKey(i, f.Name)) {
			v := &k.Columns[i]
			v.Column, v.NotNull = b.Maker.Like(f.Column)[0], false
			v.refusal = func(at ast.Node) error { return deniedColumn(schema.Select, entry.Relation(), f.Name, at) }
			blanks = append(blanks, plan.Definition{Column: v.Column, Value: expr.Const(f.Column.Type, types.Null)})
		}
	}
	k.Node = plan.Define(k.Node, blanks...)
}

// checkReadable fails the statement if the column has been withheld.
func (v *Visible) checkReadable(at ast.Node) {
	if v.refusal != nil {
		panic(v.refusal(at))
	}
}

// Authorize checks a change to a scan's rows, or to the columns at some positions, at each layer that it passes through.
func (t *target) Authorize(p schema.Permission, scan *plan.Scan, positions ...int) {
	for _, l := range t.layers {
		if !l.carries.Has(scan.RowID) {
			continue
		}
		object := l.entry.Relation()
		allowance := l.guard.Allowance(p, object)
		if !allowance.Any() {
			panic(denied(p, object, t))
		}
		for i, f := range l.fields {
			changed := slices.Contains(positions, slices.Index(scan.Columns, f.Column))
			if changed && !allowance.Covers(l.entry.ColumnKey(i, f.Name)) {
				panic(deniedColumn(p, object, f.Name, t))
			}
		}
	}
}

// filterRows keeps the rows of a table for which the function of its row filter returns a row.
func (b *Binder) filterRows(r Relation, table *schema.Table, filter schema.RowFilter, trusted bool) plan.Node {
	defer func(catalog Catalog, tracing bool) { b.Catalog, b.tracing = catalog, tracing }(b.Catalog, b.tracing)
	b.tracing = false
	if trusted {
		b.Catalog = b.Catalog.Trusted()
	}
	for n := range plan.All(r.Node) {
		if scan, ok := n.(*plan.Scan); ok {
			scan.HidesRows = true
		}
	}
	call := &ast.Call{Name: ast.Name{{Text: filter.Function.Schema}, {Text: filter.Function.Name}}}
	for _, id := range filter.Args {
		call.Args = append(call.Args, &ast.ColumnRef{Name: ast.Name{{Text: table.Column(id).Name}}})
	}
	k := &Block{outer: &Block{Node: r.Node, Columns: Show(r.Fields, "", "", ast.Alias{})}, Node: plan.OneRow()}
	b.tableFunction(k, &ast.TableCall{Call: call})
	if conditions, ok := conditionsOf(k.Node); ok {
		return &plan.Barrier{Unary: plan.Over(plan.Where(r.Node, conditions...))}
	}
	b.joinsHidden = true
	rows := &Block{Node: r.Node}
	passes := b.mark(rows, k.Node, expr.True)
	return &plan.Barrier{Unary: plan.Over(plan.Where(rows.Node, passes))}
}

// conditionsOf returns the WHERE clause of a query that reads no table. As a row filter, it needs no join.
func conditionsOf(n plan.Node) ([]*expr.Expr, bool) {
	if compute, ok := n.(*plan.Compute); ok {
		n = compute.Input
	}
	filter, ok := n.(*plan.Filter)
	if !ok {
		return nil, false
	}
	values, ok := filter.Input.(*plan.Values)
	return filter.Predicates, ok && len(values.Tuples) == 1 && values.Columns == nil
}

// RowFilter binds ADD FILTER PREDICATE, given the table and function that it names.
func RowFilter(catalog Catalog, table *schema.Table, function schema.Object, c ast.FilterChange) (schema.RowFilter, error) {
	return Run(catalog, nil, func(b *Binder) schema.RowFilter {
		filter := schema.RowFilter{Table: table.ID, Function: function}
		for _, name := range c.Args {
			filter.Args = append(filter.Args, table.Columns[Positions(table, []ast.Ident{name})[0]].ID)
		}
		r, _ := b.Scan(table)
		stored(c.Function, "the filter predicate", func() plan.Node { return b.filterRows(r, table, filter, false) })
		return filter
	})
}

func (b *Binder) noteMasks(table *schema.Table, fields []plan.Field) {
	for i, c := range table.Columns {
		if c.Mask != nil && !b.Catalog.Allowance(schema.Unmask, table.Object).Covers(schema.ColumnKey{ID: c.ID}) {
			b.masks[fields[i].Column] = c.Mask
		}
	}
}

// Masked returns the value that the user may see of an expression over the rows of a node.
func (b *Binder) Masked(over plan.Node, e *expr.Expr) *expr.Expr {
	b.masks.Trace(over)
	m := b.masks.Of(e)
	if m == nil {
		return e
	}
	stand := b.Maker.New("x", e.Type)
	defer b.InDialect(dialect.Mixed)()
	text, err := parser.Expr(mask.SQL(m, e.Type), b.Dialect)
	ast.Must(ast.Pos(0), err)
	shown := b.Expr(&Block{Node: plan.OneRow(), Columns: []Visible{{Field: plan.Field{Name: "x", Column: stand}}}}, text)
	shown = expr.Substitution{stand: e}.Apply(b.Convert(shown, e.Type, convert.Explicit, "", ast.Pos(0)))
	return expr.New(expr.Head{Op: expr.OpCase, Type: e.Type}, expr.NotNull(e), shown, expr.Const(e.Type, types.Null))
}

// MaskedUpdate is masked for the new value of a column. One made from the old alone stays behind the same mask.
func (b *Binder) MaskedUpdate(over plan.Node, e *expr.Expr, old *expr.Column) *expr.Expr {
	b.masks.Trace(over)
	if !slices.ContainsFunc(expr.Uses(e), func(c *expr.Column) bool { return c != old && b.masks[c] != nil }) {
		return e
	}
	return b.Masked(over, e)
}

// MaskFields masks the fields of a result.
func (b *Binder) MaskFields(r Relation) Relation {
	if len(b.masks) == 0 {
		return r
	}
	b.masks.Trace(r.Node)
	values, fields := r.refs(), slices.Clone(r.Fields)
	for i, f := range fields {
		if b.masks[f.Column] != nil {
			values[i] = b.Masked(plan.OneRow(), values[i])
		}
	}
	node, columns := plan.Materialize(b.Maker, r.Node, values...)
	for i, c := range columns {
		fields[i].Column = c
	}
	return Relation{node, fields}
}
