// Package materialized keeps materialized views current, and answers queries from them.
//
// A materialized view is an ordinary view, with a hidden table of partial aggregates beside it:
//
//	keys…   spellings…   COUNT(*)   states…
//
// A group may have any number of rows there, which a reader merges. A statement that writes a base
// table appends, in its own transaction, the aggregates of just the rows that it added, and the
// negated ones of those that it removed. So inserts do not contend, and snapshots, rollback and
// recovery need nothing new. What cannot be subtracted, such as a MAX, is computed again for the
// groups that lost rows. When the table has doubled, a writer merges it.
//
// A spelling tells apart keys that compare equal, such as 'a' and 'A'. Any expression over a key
// then gives what it would over the base rows.
//
// Nothing reads the hidden table by name. Rewrite puts it in place of a grouping in a plan that is
// already bound, so permissions, masks and row filters are applied just as without it.
package materialized

import (
	"cmp"
	"slices"

	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// A shape is a grouping of an inner join of tables, with every expression written over the tables' own columns.
type shape struct {
	scans      []*plan.Scan // in order of table
	predicates []*expr.Expr
	keys       []*expr.Expr
	aggregates []expr.Aggregate
}

// shapeOf returns the shape of a grouping, or nil if it has none.
func shapeOf(node *plan.Aggregate) *shape {
	s, computed := &shape{}, expr.Substitution{}
	if !s.gather(node.Input, computed) {
		return nil
	}
	slices.SortStableFunc(s.scans, func(a, b *plan.Scan) int { return cmp.Compare(a.Table.ID, b.Table.ID) })
	s.keys, s.aggregates = refs(node.GroupBy), node.Aggregates
	return s.substituted(computed)
}

func (s *shape) gather(node plan.Node, computed expr.Substitution) bool {
	const largest = 1 << 12 // nested definitions can double at each level
	for _, input := range node.Inputs() {
		if !s.gather(*input, computed) {
			return false
		}
	}
	switch n := node.(type) {
	case *plan.Scan:
		s.scans = append(s.scans, n)
		return n.RowID == nil && n.Files == nil
	case *plan.Filter:
		s.predicates = append(s.predicates, n.Predicates...)
		return true
	case *plan.Join:
		s.predicates = append(s.predicates, n.On...)
		return n.Kind == plan.Inner && !n.Lateral
	case *plan.Compute:
		for _, d := range n.Definitions {
			computed[d.Column] = computed.Apply(d.Value)
			if computed[d.Column].Size() > largest {
				return false
			}
		}
		return true
	}
	return false
}

func (s *shape) substituted(with expr.Substitution) *shape {
	out := &shape{scans: s.scans, predicates: mapped(s.predicates, with.Apply), keys: mapped(s.keys, with.Apply)}
	for _, a := range s.aggregates {
		if a.Arg != nil {
			a.Arg = with.Apply(a.Arg)
		}
		out.aggregates = append(out.aggregates, a)
	}
	return out
}

// over returns the shape as it reads other scans of the same tables.
func (s *shape) over(scans []*plan.Scan) *shape {
	var from, to []*expr.Column
	for i, scan := range s.scans {
		from, to = append(from, scan.Columns...), append(to, scans[i].Columns...)
	}
	out := s.substituted(expr.Renaming(from, to))
	out.scans = scans
	return out
}

// any reports whether test holds for a part of one of the shape's expressions.
func (s *shape) any(test func(*expr.Expr) bool) bool {
	return slices.ContainsFunc(s.exprs(), func(e *expr.Expr) bool { return e.Any(test) })
}

func (s *shape) exprs() []*expr.Expr {
	all := slices.Concat(s.predicates, s.keys)
	for _, a := range s.aggregates {
		if a.Arg != nil {
			all = append(all, a.Arg)
		}
	}
	return all
}

// rows returns a plan of the rows that are grouped, and the column of each key.
func (s *shape) rows(maker *expr.ColumnMaker) (plan.Node, []*expr.Column) {
	var node plan.Node = s.scans[0]
	for _, scan := range s.scans[1:] {
		node = &plan.Join{Left: node, Right: scan}
	}
	return plan.Materialize(maker, plan.Where(node, s.predicates...), s.keys...)
}

func newScan(maker *expr.ColumnMaker, table *schema.Table) *plan.Scan {
	return &plan.Scan{Table: table, Columns: mapped(table.Columns, func(c schema.Column) *expr.Column { return maker.New(c.Name, c.Type) })}
}

func refs(columns []*expr.Column) []*expr.Expr { return mapped(columns, (*expr.Column).Ref) }

func mapped[T, U any](items []T, change func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = change(item)
	}
	return out
}
