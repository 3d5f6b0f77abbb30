package dml

import (
	"slices"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// Checked has a write test its new rows against some checks of its table.
func Checked(b *bind.Binder, write *plan.Write, checks []schema.Check, values []*expr.Column, at ast.Node) *plan.Write {
	var tests []plan.Definition
	for _, check := range checks {
		test := plan.Definition{Column: b.Maker.New("breaks "+check.Name, types.Bit), Value: b.Broken(write.Table, check, values, at)}
		if write.DeleteOnly != nil {
			test.Value = expr.When(expr.Not(write.DeleteOnly.Ref()), test.Value)
		}
		tests, write.Checks = append(tests, test), append(write.Checks, plan.Constraint{Name: check.Name, IsBroken: test.Column})
	}
	if tests != nil {
		write.Input = plan.Define(write.Input, tests...)
	}
	return write
}

// newWrite returns the write that inserts some values for each row of its input, in place of any row with an ID.
func newWrite(b *bind.Binder, table *schema.Table, input plan.Node, rowID *expr.Column, values []*expr.Expr, at ast.Node) *plan.Write {
	write := &plan.Write{Table: table, RowID: rowID}
	write.Input, write.Values = plan.Materialize(b.Maker, input, values...)
	return Checked(b, write, table.Checks, write.Values, at)
}

// A result is what RETURNING and OUTPUT may see of a write.
type result struct {
	*plan.Write
	scan *plan.Scan // of the target
	// columns has those of the target and of any other tables.
	columns []bind.Visible
	// hasOld says that the rows of scan are part of the write's input.
	hasOld bool
}

// returning binds RETURNING or OUTPUT, if there is one.
func (b *binder) returning(r result, clause ast.Returning) bind.Relation {
	if clause.Items == nil {
		return bind.Relation{Node: r.Write}
	}
	k := &bind.Block{Node: r.Input, Clause: "RETURNING"}
	var inserted, deleted []bind.Visible
	for _, old := range r.columns {
		position := slices.Index(r.scan.Columns, old.Column)
		if !b.Target.Shows(old) {
			k.Columns = append(k.Columns, old)
			continue
		}
		if position < 0 && old.IsReadable() {
			panic(sqlerr.Unsupported("returning the rows of a view that computes or joins columns").At(clause.Items[0].Expr.Offset()))
		}
		stored := old
		if position >= 0 && r.Values != nil {
			stored.Column = b.newValue(k, r, position, clause.IsOutput)
		}
		old.NotNull, stored.NotNull = old.NotNull && !r.Merges, old.NotNull && r.DeleteOnly == nil
		if !clause.IsOutput {
			k.Columns = append(k.Columns, stored)
		}
		inserted, deleted = append(inserted, stored.Under("inserted")), append(deleted, old.Under("deleted"))
	}
	if clause.IsOutput && r.Values != nil {
		k.Columns = append(k.Columns, inserted...)
	}
	if clause.IsOutput && r.hasOld {
		k.Columns = append(k.Columns, deleted...)
	}
	returned := b.Project(k, clause.Items)
	r.Input = returned.Node
	return bind.Relation{Node: r.Write, Fields: returned.Fields}
}

// newValue defines what a column holds after the write. For a row that MERGE deletes, that is NULL or else what it held.
func (b *binder) newValue(k *bind.Block, r result, position int, nullIfDeleted bool) *expr.Column {
	old := r.scan.Columns[position]
	d := plan.Definition{Column: b.Maker.Like(old)[0], Value: bind.AsType(r.Values[position], old.Type)}
	if r.DeleteOnly != nil {
		gone := old.Ref()
		if nullIfDeleted {
			gone = expr.Const(old.Type, types.Null)
		}
		d.Value = expr.New(expr.Head{Op: expr.OpCase, Type: old.Type}, r.DeleteOnly.Ref(), gone, d.Value)
	}
	k.Node = plan.Define(k.Node, d)
	return d.Column
}
