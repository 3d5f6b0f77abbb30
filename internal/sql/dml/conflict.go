package dml

import (
	"slices"

	"mppd/internal/data/collate"
	"mppd/internal/data/keys"
	"mppd/internal/data/list"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/frame"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// An upsert binds ON CONFLICT as MERGE is bound: the proposed rows are joined to the stored ones with the same key.
type upsert struct {
	*binder
	*ast.Conflict
	table *schema.Table
	// rows has the proposed ones, with a column for each of the table's.
	rows     plan.Node
	proposed []*expr.Column
}

func (b *binder) upsert(s *ast.Insert, into insertTarget, source bind.Relation, targets []int) result {
	source = b.MaskFields(source)
	u := &upsert{binder: b, Conflict: s.Conflict, table: into.table, proposed: b.Maker.Like(into.scan.Columns...)}
	var definitions []plan.Definition
	for i, value := range rowValues(b.Binder, u.table, source, targets, sourceOf(s)) {
		definitions = append(definitions, plan.Definition{Column: u.proposed[i], Value: b.Coerce(value, u.proposed[i].Type, s)})
	}
	u.rows = plan.Define(source.Node, definitions...)
	r, arbiters := result{scan: into.scan, columns: into.block.Columns}, u.arbiters()
	if u.Set != nil {
		r.Write = u.update(into, arbiters[0])
	} else {
		r.Write = u.skip(arbiters, source.Node)
	}
	r.Merges, r.Once = true, true
	return r
}

// arbiters returns the keys whose conflicts the clause handles. One that it names need not be enforced.
func (u *upsert) arbiters() []schema.Index {
	enforced := u.table.UniqueIndexes()
	if u.Columns == nil && u.Constraint.Text == "" {
		return enforced
	}
	keys := enforced
	for _, c := range u.table.Constraints {
		if !c.Enforced && c.Kind != schema.ForeignKey {
			keys = append(keys, schema.Index{Name: c.Name, Keys: list.Map(c.Columns, func(id schema.ColumnID) schema.IndexKey { return schema.IndexKey{Column: id} })})
		}
	}
	named := slices.Sorted(slices.Values(bind.Positions(u.table, u.Columns)))
	for _, key := range keys {
		positions := slices.Sorted(slices.Values(list.Map(key.Columns(), u.table.Position)))
		if collate.SameName(key.Name, u.Constraint.Text) || u.Columns != nil && slices.Equal(positions, named) {
			return []schema.Index{key}
		}
	}
	if u.Columns == nil {
		panic(ast.ErrorAt(u.Constraint, sqlerr.UndefinedObject, "table %q has no unique key named %q", u.table.Name, u.Constraint.Text))
	}
	panic(ast.ErrorAt(u.Conflict, sqlerr.InvalidColumnReference, "table %q has no primary or unique key of just the columns in ON CONFLICT", u.table.Name))
}

// sameKey returns the conditions under which a proposed row conflicts with one of a scan.
func (u *upsert) sameKey(key schema.Index, scan *plan.Scan) (conditions []*expr.Expr) {
	for _, i := range list.Map(key.Columns(), u.table.Position) {
		if key.NullsDistinct || u.table.Columns[i].NotNull {
			conditions = append(conditions, expr.Compare(keys.Equal, u.proposed[i].Ref(), scan.Columns[i].Ref()))
		} else {
			conditions = append(conditions, expr.Predicate(expr.OpSame, u.proposed[i].Ref(), scan.Columns[i].Ref()))
		}
	}
	return conditions
}

// update binds DO UPDATE.
func (u *upsert) update(into insertTarget, key schema.Index) *plan.Write {
	stored := into.scan
	for _, i := range list.Map(key.Columns(), u.table.Position) { // what it then does shows whether a key is stored
		into.block.Resolve(ast.Name{{Pos: u.Pos, Text: u.table.Columns[i].Name}})
	}
	fields := make([]plan.Field, len(u.proposed))
	for i, c := range u.proposed {
		fields[i] = plan.Field{Name: u.table.Columns[i].Name, Column: c}
	}
	k := &bind.Block{
		Node:    &plan.Join{Kind: plan.Left, Left: u.rows, Right: into.block.Node, On: u.sameKey(key, stored)},
		Columns: slices.Concat(into.block.Columns, bind.Show(fields, "", "excluded", ast.Alias{})), Clause: "ON CONFLICT",
	}
	conflicts := expr.NotNull(stored.RowID.Ref())
	defer k.OnlyIf(conflicts)()
	if u.Where != nil {
		wanted := expr.New(expr.Head{Op: expr.OpCase, Type: types.Bit}, conflicts, u.Predicate(k, u.Where), expr.True)
		k.Node = plan.Where(k.Node, wanted)
	}
	values := u.updated(k, stored, u.Set)
	for i, column := range u.table.Columns {
		updated, inserted := u.Coerce(values[i], column.Type, u.Conflict), bind.AsType(u.proposed[i], column.Type)
		values[i] = expr.New(expr.Head{Op: expr.OpCase, Type: column.Type}, conflicts, updated, inserted)
	}
	return newWrite(u.Binder, u.table, k.Node, stored.RowID, values, u.Conflict)
}

// skip binds DO NOTHING. Its write has a row ID, though that is always NULL, so that such statements take turns.
func (u *upsert) skip(arbiters []schema.Index, source plan.Node) *plan.Write {
	var place *expr.Column
	if !plan.IsAtMostOneRow(source) && arbiters != nil {
		numbering := &plan.Window{Unary: plan.Over(u.rows)}
		if sort, ok := source.(*plan.Sort); ok {
			numbering.Order = slices.Clone(sort.Keys)
		}
		place = u.Maker.New("place", types.BigInt)
		numbering.Calls = []plan.WindowCall{{Kind: plan.RowNumber, Result: place, Keys: len(numbering.Order)}}
		u.rows = numbering
	}
	for _, key := range arbiters {
		_, stored := u.Scan(u.table)
		u.rows = &plan.Join{Kind: plan.Anti, Left: u.rows, Right: stored, On: u.sameKey(key, stored)}
	}
	if place != nil {
		u.dropRepeats(arbiters, place)
	}
	none := plan.Definition{Column: u.Maker.New("row id", types.BigInt), Value: expr.Const(types.BigInt, types.Null)}
	return newWrite(u.Binder, u.table, plan.Define(u.rows, none), none.Column, list.Map(u.proposed, (*expr.Column).Ref), u.Conflict)
}

// dropRepeats leaves out each proposed row that shares a key with an earlier one which is sure to be inserted.
// With several keys, rows that conflict only through a chain of others may be left, and the statement then fails.
func (u *upsert) dropRepeats(arbiters []schema.Index, place *expr.Column) {
	isLeast := func(key schema.Index, among *expr.Expr) *expr.Expr {
		return expr.Compare(keys.Equal, place.Ref(), u.leastPerKey(key, among, place))
	}
	isSure := expr.And(list.Map(arbiters, func(key schema.Index) *expr.Expr { return isLeast(key, place.Ref()) })...)
	kept := []*expr.Expr{isSure}
	if len(arbiters) > 1 {
		kept = list.Map(arbiters, func(key schema.Index) *expr.Expr {
			return expr.Not(expr.Predicate(expr.OpSame, isLeast(key, expr.When(isSure, place.Ref())), expr.False))
		})
	}
	u.rows = plan.Where(u.rows, kept...)
}

// leastPerKey returns the least of a value among the rows that conflict on a key. For a row that cannot, it is its own place.
func (u *upsert) leastPerKey(key schema.Index, value *expr.Expr, place *expr.Column) *expr.Expr {
	columns := list.Map(key.Columns(), func(id schema.ColumnID) *expr.Column { return u.proposed[u.table.Position(id)] })
	least := plan.WindowCall{Kind: plan.OverFrame, Aggregate: function.Min, Args: []*expr.Expr{value}, Frame: frame.Default[plan.FrameOffset]()}
	least.Result, least.Frame.End.Side = u.Maker.New("first", types.BigInt), frame.UnboundedFollowing
	u.rows = &plan.Window{Unary: plan.Over(u.rows), Partition: expr.SetOf(columns...), Calls: []plan.WindowCall{least}}
	if !key.NullsDistinct {
		return least.Result.Ref()
	}
	isWhole := expr.And(list.Map(columns, func(c *expr.Column) *expr.Expr { return expr.NotNull(c.Ref()) })...)
	return expr.New(expr.Head{Op: expr.OpCase, Type: types.BigInt}, isWhole, least.Result.Ref(), place.Ref())
}
