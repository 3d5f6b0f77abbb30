package bind

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mppd/internal/data/collate"
	"mppd/internal/data/keys"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// An item is an entry of a select list, or an ORDER BY key that is not in it.
type item struct {
	plan.Field
	value *expr.Expr
}

// unnamed is PostgreSQL's name for a result column that has none.
const unnamed = "?column?"

func numberedColumn(i int) string { return "column" + strconv.Itoa(i+1) }

func (b *Binder) selectBlock(s *ast.Select, order []ast.OrderItem, limit ast.Limit, outer *Block) Relation {
	if s.Into != nil {
		panic(ast.ErrorAt(s.Into, sqlerr.Syntax, "INTO belongs only in the first SELECT of a statement"))
	}
	k := b.From(s.From, outer)
	b.Where(k, s.Where)
	k.Clause = ""
	if s.Top.Count != nil {
		if limit != (ast.Limit{}) {
			panic(ast.ErrorAt(s.Top.Count, sqlerr.Syntax, "TOP cannot be combined with OFFSET, FETCH or LIMIT"))
		}
		limit = s.Top
	}
	return b.selectFrom(k, s, order, limit)
}

// Where filters the rows of a block. The condition may be nil.
func (b *Binder) Where(k *Block, condition ast.Expr) {
	k.Clause = "WHERE"
	if condition != nil {
		predicate := b.Predicate(k, condition) // first, because subqueries extend k.node
		k.Node = plan.Where(k.Node, predicate.Split(expr.OpAnd)...)
	}
}

// selectFrom binds all that follows FROM and WHERE.
func (b *Binder) selectFrom(k *Block, s *ast.Select, order []ast.OrderItem, limit ast.Limit) Relation {
	k.deferring, k.keyCalls.unbound = true, s.GroupBy
	k.nameWindows(s.Windows)
	items := b.selectList(k, s.Items)
	shown := len(items)
	var having []*expr.Expr
	if s.Having != nil {
		k.barsWindows = "HAVING"
		having = b.Predicate(k, s.Having).Split(expr.OpAnd)
		k.barsWindows = ""
	}
	sortBy := make([]int, len(order))
	for i, o := range order {
		if sortBy[i] = b.orderItem(k, &items, shown, o.Expr); s.Distinct && sortBy[i] >= shown {
			panic(ast.ErrorAt(o.Expr, sqlerr.InvalidColumnReference, "with SELECT DISTINCT, each key of ORDER BY must be in the select list"))
		}
	}
	distinctOn := make([]int, len(s.DistinctOn))
	for i, e := range s.DistinctOn {
		distinctOn[i] = b.orderItem(k, &items, shown, e)
	}
	k.deferring = false
	if s.GroupBy != nil || s.Having != nil || k.Aggregates != nil || k.groupingCalls != nil {
		b.group(k, b.groupBy(k, s.GroupBy, items), items, having)
	}
	b.finishWindows(k, having)
	r := b.project(k.sets.over(k.Node), items)
	if s.Distinct {
		r.Node = plan.Distinct(r.Node, plan.FieldColumns(r.Fields))
	}
	sort := &plan.Sort{Unary: plan.Over(r.Node)}
	for i, o := range order {
		var key []*expr.Column
		sort.Input, key = plan.Materialize(b.Maker, sort.Input, b.SortKey(r.Fields[sortBy[i]].Column.Ref()))
		sort.Keys = append(sort.Keys, plan.SortKey{Column: key[0], Order: keys.Order{Descending: o.Descending, NullsFirst: o.NullsFirst}})
	}
	if s.DistinctOn != nil {
		first := &plan.Sort{Unary: sort.Unary, Keys: sort.Keys, Count: expr.Const(types.BigInt, types.IntValue(1))}
		for _, i := range distinctOn {
			first.Per = append(first.Per, r.Fields[i].Column)
		}
		sort.Input = first
	}
	return Relation{b.Limit(sort, limit, k.outer), r.Fields[:shown]}
}

func (b *Binder) selectList(k *Block, list []ast.SelectItem) (items []item) {
	for _, entry := range list {
		if entry.Target != nil {
			panic(ast.ErrorAt(entry.Target, sqlerr.Syntax, "only a SELECT that is a whole statement can set variables"))
		}
		var it item
		if entry.Comparison != nil && k.isCatalogColumn(entry.Alias) {
			entry = ast.SelectItem{Expr: entry.Comparison}
		}
		switch e := entry.Expr.(type) {
		case *ast.Star:
			for _, v := range k.star(e) {
				items = append(items, item{v.Field, b.ref(v.Column, e)})
			}
		case *ast.ColumnRef:
			it.Field = k.Resolve(e.Name).Field
			it.value, it.Hidden = b.ref(it.Column, e), false
		case *ast.Subscript:
			it.value, entry.Alias = b.subscriptOrAlias(k, e, entry.Alias)
		case *ast.Literal:
			it.value, it.NotNull = b.Settled(b.Expr(k, e)), neverNull(k, e)
		default:
			it.value, it.NotNull = b.Expr(k, e), neverNull(k, e)
		}
		it.Name = entry.Alias
		if it.value != nil {
			if it.Name == "" {
				it.Name = b.columnName(entry.Expr)
			}
			items = append(items, it)
		}
		if len(items) > maxColumns {
			panic(ast.ErrorAt(entry.Expr, sqlerr.TooManyColumns, "a select list has at most %d columns", maxColumns))
		}
	}
	return items
}

// Project binds a select list that has no aggregates.
func (b *Binder) Project(k *Block, list []ast.SelectItem) Relation {
	items := b.selectList(k, list)
	return b.Typed(b.project(k.Node, items), b.TextType())
}

// isCatalogColumn reports whether a name is that of a column of pg_catalog. Drivers that select "name = x" there mean to compare.
func (k *Block) isCatalogColumn(name string) bool {
	return slices.ContainsFunc(k.Columns, func(v Visible) bool { return v.Table.IsInPGCatalog() && collate.SameName(v.Name, name) })
}

// neverNull applies T-SQL's rules for which expressions make a NOT NULL column.
func neverNull(k *Block, e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.ColumnRef:
		return k.Resolve(e.Name).NotNull
	case *ast.Collate:
		return neverNull(k, e.Operand)
	case *ast.Call:
		if !strings.EqualFold(e.Last().Text, "ISNULL") {
			return false
		}
		return neverNull(k, e.Args[0]) || neverNull(k, e.Args[1]) || isLiteral(withoutCasts(e.Args[1]))
	}
	return isLiteral(e)
}

// isLiteral reports whether e is a literal other than NULL, with or without a sign.
func isLiteral(e ast.Expr) bool {
	if signed, ok := e.(*ast.Unary); ok && (signed.Op == "-" || signed.Op == "+") {
		return isLiteral(signed.Operand)
	}
	literal, ok := e.(*ast.Literal)
	return ok && literal.Kind != ast.NullLiteral
}

// withoutCasts strips the conversions that give NULL only for NULL.
func withoutCasts(e ast.Expr) ast.Expr {
	if cast, ok := e.(*ast.Cast); ok && !cast.Try && (cast.Style == nil || isLiteral(cast.Style)) {
		return withoutCasts(cast.Operand)
	}
	return e
}

// columnName names a result column that has no alias.
func (b *Binder) columnName(e ast.Expr) string {
	if _, isColumn := e.(*ast.ColumnRef); !isColumn && b.Dialect.Has(dialect.UnnamedColumnsEmpty) {
		return unnamed
	}
	if b.Dialect.Has(dialect.PostgresColumnNames) {
		name, _ := ast.PostgresName(e)
		return cmp.Or(name, unnamed)
	}
	return defaultName(e)
}

// defaultName names a result column much as PostgreSQL would, but keeps the spelling of a type or function.
func defaultName(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.ColumnRef:
		return e.Last().Text
	case *ast.Call:
		if name := e.Last().Text; !strings.HasPrefix(name, "@") {
			return strings.ToLower(name)
		}
	case *ast.Cast:
		if name := defaultName(e.Operand); name != unnamed && name != "case" {
			return name
		}
		return strings.Trim(e.Type.Name, `"[]`)
	case *ast.Array:
		return "array"
	case *ast.Subscript:
		return defaultName(e.Operand)
	case *ast.FieldOf:
		return e.Field.Text
	case *ast.Collate:
		return defaultName(e.Operand)
	case *ast.Case:
		return "case"
	case *ast.Exists:
		return "exists"
	case *ast.Subquery:
		if s, ok := e.Query.Body.(*ast.Select); ok && s.Items[0].Alias != "" {
			return s.Items[0].Alias
		} else if ok {
			return defaultName(s.Items[0].Expr)
		}
	}
	return unnamed
}

// itemAt returns the item that a number or a bare name picks, or -1.
func itemAt(items []item, e ast.Expr) int {
	found := -1
	switch e := e.(type) {
	case *ast.Literal:
		n, err := strconv.Atoi(e.Text)
		if e.Kind != ast.NumberLiteral || err != nil {
			return -1
		} else if n < 1 || n > len(items) {
			panic(ast.ErrorAt(e, sqlerr.InvalidColumnReference, "position %d is not in the select list", n))
		}
		return n - 1
	case *ast.ColumnRef:
		for i, it := range items {
			if len(e.Name) > 1 || !collate.SameName(it.Name, e.Last().Text) {
				continue
			}
			if found >= 0 && !items[found].value.Equal(it.value) {
				panic(ast.ErrorAt(e, sqlerr.AmbiguousColumn, "the select list has more than one %q", it.Name))
			}
			found = i
		}
	}
	return found
}

// orderItem returns the item to sort by, adding one if none of the first so many will do.
func (b *Binder) orderItem(k *Block, items *[]item, shown int, e ast.Expr) int {
	if i := itemAt((*items)[:shown], e); i >= 0 {
		return i
	}
	value := b.Expr(k, e)
	if i := slices.IndexFunc(*items, func(it item) bool { return it.value.Equal(value) }); i >= 0 {
		return i
	}
	*items = append(*items, item{plan.Field{Name: unnamed}, value})
	return len(*items) - 1
}

func (b *Binder) project(input plan.Node, items []item) Relation {
	values, fields := make([]*expr.Expr, len(items)), make([]plan.Field, len(items))
	for i, it := range items {
		values[i] = it.value
	}
	node, columns := plan.Materialize(b.Maker, input, values...)
	for i, it := range items {
		if it.Column = columns[i]; it.Column != it.value.Column && it.Name != unnamed {
			it.Column.Name = it.Name
		}
		fields[i] = it.Field
	}
	return Relation{node, fields}
}

// Limit finishes sort, and returns its input if there is nothing for it to do. Counts may use the columns of outer.
func (b *Binder) Limit(sort *plan.Sort, limit ast.Limit, outer *Block) plan.Node {
	countType := types.BigInt
	if limit.Percent {
		countType = types.Float
	}
	k := &Block{outer: outer, Node: plan.OneRow(), Clause: "a row count"}
	sort.Count = b.rowCount(k, limit.Count, countType, limit.CountMayBeNull)
	sort.Skip = b.rowCount(k, limit.Skip, types.BigInt, limit.SkipMayBeNull)
	sort.Percent, sort.WithTies = limit.Percent, limit.WithTies
	switch {
	case sort.WithTies && sort.Keys == nil:
		panic(ast.ErrorAt(limit.Count, sqlerr.Syntax, "WITH TIES needs ORDER BY"))
	case sort.Keys == nil && !sort.Limits():
		return sort.Input
	case len(k.Node.Output()) > 0: // the one row that has the counts
		sort.Input = &plan.Join{Left: sort.Input, Right: k.Node}
	}
	return sort
}

func (b *Binder) rowCount(k *Block, e ast.Expr, t types.Type, mayBeNull bool) *expr.Expr {
	if e == nil {
		return nil
	}
	count := b.Coerce(b.Expr(k, e), t, e)
	if count.IsVolatile() {
		d := plan.Definition{Column: b.Maker.New("count", t), Value: count}
		k.Node, count = plan.Define(k.Node, d), d.Column.Ref()
	}
	if mayBeNull || count.Op == expr.OpConst && !count.Value.Null {
		return count
	}
	return expr.RowCount(count)
}
