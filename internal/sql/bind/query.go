package bind

import (
	"slices"

	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// Query binds a query, which may use the columns of an outer block.
func (b *Binder) Query(q *ast.Query, outer *Block) Relation {
	defer b.With(q.With, outer)()
	if s, ok := q.Body.(*ast.Select); ok {
		return b.selectBlock(s, q.OrderBy, q.Limit, outer)
	}
	return b.ordered(b.body(q.Body, outer), q, outer)
}

// ordered applies a query's ORDER BY and limit to its body.
func (b *Binder) ordered(r Relation, q *ast.Query, outer *Block) Relation {
	if q.OrderBy == nil && q.Limit == (ast.Limit{}) {
		return r
	}
	k := &Block{outer: outer, Node: r.Node, Columns: Show(r.Fields, "", "", ast.Alias{}), Clause: "ORDER BY"}
	return b.selectFrom(k, &ast.Select{Pos: q.Pos, Items: []ast.SelectItem{{Expr: &ast.Star{Pos: q.Pos}}}}, resultOrder(q, k.Columns), q.Limit)
}

func (b *Binder) body(body ast.Body, outer *Block) Relation {
	switch s := body.(type) {
	case *ast.Select:
		return b.selectBlock(s, nil, ast.Limit{}, outer)
	case *ast.Values:
		return b.values(s, outer)
	case *ast.SetOperation:
		return b.setOperation(s, outer)
	case *ast.Query:
		return b.Query(s, outer)
	}
	panic(sqlerr.Unsupported("this kind of query").At(body.Offset()))
}

// retyped converts each field of r to a type.
func (b *Binder) retyped(r Relation, ts []types.Type, at ast.Node) Relation {
	values := make([]*expr.Expr, len(ts))
	for i, f := range r.Fields {
		values[i] = b.Coerce(DefinitionIfUnknown(r.Node, f.Column), ts[i], at)
	}
	node, columns := plan.Materialize(b.Maker, r.Node, values...)
	fields := slices.Clone(r.Fields)
	for i := range fields {
		fields[i].Column = columns[i]
	}
	return Relation{node, fields}
}

// DefinitionIfUnknown looks through an untyped column to a parameter behind it, so that its use can type that.
func DefinitionIfUnknown(node plan.Node, c *expr.Column) *expr.Expr {
	if compute, ok := node.(*plan.Compute); ok && c.Type.IsUnknown() {
		for _, d := range compute.Definitions {
			if d.Column == c && d.Value.Op == expr.OpParam {
				return d.Value
			}
		}
	}
	return c.Ref()
}

// Typed gives a type to the fields that have none.
func (b *Binder) Typed(r Relation, fallback types.Type) Relation {
	ts := expr.ColumnTypes(plan.FieldColumns(r.Fields))
	for i, t := range ts {
		if t.IsUnknown() {
			ts[i] = fallback
		}
	}
	return b.retyped(r, ts, ast.Pos(0))
}

func (b *Binder) setOperation(s *ast.SetOperation, outer *Block) Relation {
	operands := make([]Relation, len(s.Operands))
	for i, body := range s.Operands {
		operands[i] = b.body(body, outer)
	}
	return b.combine(s, operands)
}

// commonTypes returns the types that hold both ts and the fields of one more operand.
func (b *Binder) commonTypes(s *ast.SetOperation, ts []types.Type, operand Relation, at ast.Node) []types.Type {
	if len(operand.Fields) != len(ts) {
		panic(ast.ErrorAt(at, sqlerr.Syntax, "each query of %s must have the same number of columns", s.Op))
	}
	common := make([]types.Type, len(ts))
	for i, f := range operand.Fields {
		var err error
		common[i], err = b.Common(ts[i], f.Column.Type)
		ast.Must(at, err)
	}
	return common
}

func (b *Binder) combine(s *ast.SetOperation, operands []Relation) Relation {
	ts := make([]types.Type, len(operands[0].Fields))
	for i, r := range operands {
		ts = b.commonTypes(s, ts, r, s.Operands[i])
	}
	for i, r := range operands {
		operands[i] = b.retyped(r, ts, s.Operands[i])
	}
	var r Relation
	switch {
	case s.Op == ast.Union:
		r = b.union(operands)
	case s.All:
		r = Relation{membership(s.Op, b.numbered(operands[0]), b.numbered(operands[1])).Node, operands[0].Fields}
	default:
		r = membership(s.Op, operands[0], operands[1])
	}
	if !s.All {
		r.Node = plan.Distinct(r.Node, plan.FieldColumns(r.Fields))
	}
	return r
}

// union joins relations whose fields have the same types.
func (b *Binder) union(operands []Relation) Relation {
	u := &plan.Union{Columns: b.Maker.Like(plan.FieldColumns(operands[0].Fields)...)}
	fields := make([]plan.Field, len(u.Columns))
	for i, f := range operands[0].Fields {
		fields[i], u.Columns[i].Name = plan.Field{Name: f.Name, Column: u.Columns[i], NotNull: true}, f.Name
	}
	for _, r := range operands {
		u.Branches = append(u.Branches, plan.Branch{Input: r.Node, Columns: plan.FieldColumns(r.Fields)})
		for i, f := range r.Fields {
			fields[i].NotNull = fields[i].NotNull && f.NotNull
		}
	}
	return Relation{u, fields}
}

func membership(op ast.SetOperator, left, right Relation) Relation {
	j := &plan.Join{Kind: plan.Semi, Left: left.Node, Right: right.Node}
	if op == ast.Except {
		j.Kind = plan.Anti
	}
	for i, f := range left.Fields {
		j.On = append(j.On, expr.Predicate(expr.OpSame, f.Column.Ref(), right.Fields[i].Column.Ref()))
	}
	return Relation{j, left.Fields}
}

// A Tuple is a row of VALUES. Its block has a plan only if it holds a subquery.
type Tuple struct {
	*Block
	Values []*expr.Expr
}

func (t Tuple) hasSubquery() bool { return len(t.Node.Inputs()) > 0 }

func (t Tuple) varies() bool {
	return slices.ContainsFunc(t.Values, func(e *expr.Expr) bool { return !e.IsInvariant() })
}

func (b *Binder) values(v *ast.Values, outer *Block) Relation {
	tuples, ts := make([]Tuple, len(v.Rows)), make([]types.Type, len(v.Rows[0]))
	for i, row := range v.Rows {
		if len(row) != len(ts) {
			panic(ast.ErrorAt(row[0], sqlerr.Syntax, "each row of VALUES must have the same number of columns"))
		}
		k := &Block{outer: outer, Node: plan.OneRow(), Clause: "VALUES"}
		tuples[i] = Tuple{k, expr.Map(b.exprs(k, row), b.Settled)}
		for c, e := range tuples[i].Values {
			var err error
			ts[c], err = b.Common(ts[c], e.Type)
			ast.Must(row[c], err)
		}
	}
	for i, t := range tuples {
		for c, e := range t.Values {
			t.Values[c] = b.Convert(e, ts[c], convert.Explicit, "", v.Rows[i][c])
		}
	}
	return b.Tuples(tuples)
}

// Tuples returns rows whose values have the same types.
func (b *Binder) Tuples(tuples []Tuple) Relation {
	constants := &plan.Values{}
	fields := make([]plan.Field, len(tuples[0].Values))
	for i, e := range tuples[0].Values {
		name := numberedColumn(i)
		fields[i] = plan.Field{Name: name, Column: b.Maker.New(name, e.Type)}
	}
	constants.Columns = plan.FieldColumns(fields)
	if !slices.ContainsFunc(tuples, Tuple.hasSubquery) && slices.ContainsFunc(tuples, Tuple.varies) {
		unfold := &plan.Expand{Unary: plan.Over(plan.OneRow()), Columns: constants.Columns}
		for _, t := range tuples {
			unfold.Tuples = append(unfold.Tuples, t.Values)
		}
		return Relation{unfold, fields}
	}
	operands := []Relation{{constants, fields}}
	for _, t := range tuples {
		if !t.varies() {
			constants.Tuples = append(constants.Tuples, t.Values)
			continue
		}
		node, columns := plan.Materialize(b.Maker, t.Node, t.Values...)
		r := Relation{node, slices.Clone(fields)}
		for i, c := range columns {
			r.Fields[i].Column = c
		}
		operands = append(operands, r)
	}
	if len(operands) == 1 {
		return operands[0]
	}
	return b.union(operands)
}
