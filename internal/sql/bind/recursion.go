package bind

import (
	"slices"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/wide"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// How many levels a recursive CTE may have without MAXRECURSION.
const (
	defaultLevels = 100
	// PostgreSQL has no limit, and its queries count up to thousands, but one that runs away must still stop.
	levelsIfDeclaredRecursive = 32767
)

// A recursion is a CTE while those operands of its UNION that may read it are being bound.
type recursion struct {
	node   *plan.Recursion
	fields []plan.Field
	isRead bool
}

func (b *Binder) readWorkTable(r *recursion) Relation {
	r.isRead = true
	round, fields := &plan.WorkTable{Of: r.node, Columns: b.Maker.Like(r.node.Columns...)}, slices.Clone(r.fields)
	for i, c := range round.Columns {
		fields[i].Column = c
	}
	return Relation{round, fields}
}

// cteQuery binds the query of a CTE, which is recursive if it is a UNION and an operand after the first reads it.
func (b *Binder) cteQuery(c *cte) Relation {
	s, ok := c.Query.Body.(*ast.SetOperation)
	if !ok || s.Op != ast.Union {
		return b.Query(c.Query, c.outer)
	}
	defer b.With(c.Query.With, c.outer)()
	defer func() { c.recursion = nil }()
	anchors, rest := []Relation{b.body(s.Operands[0], c.outer)}, s.Operands[1:]
	ts := b.commonTypes(s, make([]types.Type, len(anchors[0].Fields)), anchors[0], s)
	var steps []ast.Body
	for _, operand := range rest {
		c.recursion = b.newRecursion(c, anchors[0].Fields, ts)
		r := b.body(operand, c.outer)
		switch {
		case c.recursion.isRead:
			steps, ts = append(steps, operand), widened(ts, b.commonTypes(s, ts, r, operand))
		case steps == nil:
			anchors, ts = append(anchors, r), b.commonTypes(s, ts, r, operand)
		default:
			panic(ast.ErrorAt(operand, sqlerr.InvalidRecursion, "the queries that read %q must come last in its UNION", c.Name.Text))
		}
	}
	if steps == nil {
		return b.ordered(b.combine(s, anchors), c.Query, c.outer)
	}
	if c.Query.OrderBy != nil || c.Query.Limit != (ast.Limit{}) {
		panic(sqlerr.Unsupported("ORDER BY or a row limit on a recursive CTE").At(c.Query.Offset()))
	}
	return b.recursive(c, s, anchors, steps, ts)
}

// widened returns types for a recursion whose rounds turn ts into next. A type that grows once may do so each round.
func widened(ts, next []types.Type) []types.Type {
	for i, t := range next {
		switch {
		case t.Length > ts[i].Length && ts[i].Length > 0:
			next[i] = t.Unlimited()
		case t.Kind == types.KindDecimal && t != ts[i]:
			next[i] = t.Resized(wide.MaxDigits, max(t.Scale, types.DefaultScale*min(t.Scale-ts[i].Scale, 1)))
		}
	}
	return next
}

func (b *Binder) newRecursion(c *cte, anchor []plan.Field, ts []types.Type) *recursion {
	r := &recursion{node: &plan.Recursion{Name: c.Name.Text, MaxLevels: defaultLevels}}
	if b.Hints.MaxRecursion != nil {
		r.node.MaxLevels = *b.Hints.MaxRecursion
	} else if c.Recursive {
		r.node.MaxLevels = levelsIfDeclaredRecursive
	}
	for i, f := range renamed(anchor, c.Columns) {
		r.fields = append(r.fields, plan.Field{Name: f.Name, Column: b.Maker.New(f.Name, ts[i])})
	}
	r.node.Columns = plan.FieldColumns(r.fields)
	return r
}

// recursive binds the recursive operands again, now that the types of the columns are settled.
func (b *Binder) recursive(c *cte, s *ast.SetOperation, anchors []Relation, steps []ast.Body, ts []types.Type) Relation {
	r := b.newRecursion(c, anchors[0].Fields, ts)
	c.recursion, r.node.Distinct = r, !s.All
	rounds := make([]Relation, len(steps))
	for i, step := range steps {
		rounds[i] = b.body(step, c.outer)
		checkRound(rounds[i].Node, r.node, step)
	}
	for _, operands := range [][]Relation{anchors, rounds} {
		for i, operand := range operands {
			operands[i] = b.retyped(operand, ts, s)
		}
		branch := b.union(operands)
		r.node.Branches = append(r.node.Branches, plan.Branch{Input: branch.Node, Columns: plan.FieldColumns(branch.Fields)})
	}
	return Relation{r.node, r.fields}
}

// checkRound refuses what would make a round depend on more than each row of the last, or give rows when that had none.
func checkRound(round plan.Node, of *plan.Recursion, at ast.Node) {
	reads := 0
	for node := range plan.All(round) {
		var barred plan.Node
		what := "an aggregate"
		switch n := node.(type) {
		case *plan.WorkTable:
			if n.Of == of {
				reads++
			}
		case *plan.Aggregate:
			if n.Aggregates != nil {
				barred = n
			}
		case *plan.Sort:
			if n.Limits() {
				barred, what = n, "a row limit"
			}
		case *plan.Join:
			what = "a subquery, or the optional side of an outer join"
			if n.Kind == plan.Full {
				barred = n
			} else if n.Kind != plan.Inner {
				barred = n.Right
			}
		}
		if barred != nil && plan.Recurs(barred) {
			panic(ast.ErrorAt(at, sqlerr.InvalidRecursion, "a recursive CTE cannot read itself through %s", what))
		}
	}
	if reads != 1 {
		panic(ast.ErrorAt(at, sqlerr.InvalidRecursion, "a query must read the recursive CTE %q just once", of.Name))
	}
}

// numbered adds a field that tells apart rows that are alike, which turns a set operation on rows into one on bags.
func (b *Binder) numbered(r Relation) Relation {
	number := b.Maker.New("repeat", types.BigInt)
	node := &plan.Window{
		Unary: plan.Over(r.Node), Partition: expr.SetOf(plan.FieldColumns(r.Fields)...),
		Calls: []plan.WindowCall{{Kind: plan.RowNumber, Result: number}},
	}
	return Relation{node, append(slices.Clone(r.Fields), plan.Field{Column: number})}
}
