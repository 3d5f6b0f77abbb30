package advisor

import (
	"context"
	"maps"
	"slices"
	"strings"

	"mppd/internal/control/scripting"
	"mppd/internal/sql/distribute"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// A layout is a distribution with its key given by name, so that it applies to any version of a table.
type layout struct {
	method schema.Method
	keys   string // separated by NUL
}

func hashOn(column string) layout { return layout{schema.Hash, column} }

func layoutOf(table *schema.Table) layout {
	names := mapped(table.Distribution.Keys, func(id schema.ColumnID) string { return table.Column(id).Name })
	return layout{table.Distribution.Method, strings.Join(names, "\x00")}
}

func (l layout) columns() []string {
	if l.method != schema.Hash {
		return nil
	}
	return strings.Split(l.keys, "\x00")
}

// String gives the layout as CREATE TABLE takes it.
func (l layout) String() string {
	if l.method != schema.Hash {
		return string(l.method)
	}
	return "HASH(" + strings.Join(mapped(l.columns(), scripting.Quote), ", ") + ")"
}

// applyTo returns a copy of a table with the layout. A key that it lacks is of no use to its plans.
func (l layout) applyTo(table *schema.Table) *schema.Table {
	changed := *table
	changed.Distribution = schema.Distribution{Method: l.method}
	for _, name := range l.columns() {
		i := table.Find(name)
		if i < 0 {
			return layout{method: schema.RoundRobin}.applyTo(table)
		}
		changed.Distribution.Keys = append(changed.Distribution.Keys, table.Columns[i].ID)
	}
	return &changed
}

// A design gives each table a layout.
type design map[*table]layout

func (d design) with(change design) design {
	changed := maps.Clone(d)
	maps.Copy(changed, change)
	return changed
}

// A trial is a statement that is being planned for one design after another.
type trial struct {
	query  *plan.Query
	runs   int64
	tables []*table
	moved  map[string]float64 // by the layouts of tables
}

// rowsMoved estimates how many rows all the runs of some statements would have moved under a design.
func (a *advisor) rowsMoved(trials []*trial, d design) (total float64) {
	for _, t := range trials {
		var key []byte
		for _, used := range t.tables {
			key = append(append(append(key, d[used].method...), d[used].keys...), 1)
		}
		moved, known := t.moved[string(key)]
		if !known {
			moved = a.replan(t.query, d)
			t.moved[string(key)] = moved
		}
		total += moved * float64(t.runs)
	}
	return total
}

func (a *advisor) replan(original *plan.Query, d design) (moved float64) {
	q := plan.Copy(original)
	redesign := func(place **schema.Table) {
		if t := a.tables[nameOf(*place)]; t != nil {
			*place = d[t].applyTo(*place)
		}
	}
	for _, node := range plan.PostOrder(q.Root) {
		switch n := node.(type) {
		case *plan.Scan:
			redesign(&n.Table)
		case *plan.Write:
			redesign(&n.Table)
		}
	}
	for _, s := range distribute.Plan(context.Background(), q, distribute.OneProcess).Steps {
		moved += distribute.RowsMoved(s, a.Nodes)
	}
	return moved
}

// An origin is the column of a table that a column of a plan takes its values from.
type origin struct {
	table  *table
	column string
}

// study notes which tables a statement uses, and which of their columns it joins or groups by.
func (a *advisor) study(s *Statement) {
	t := &trial{query: s.query, runs: s.runs.Load(), moved: map[string]float64{}}
	use := func(definition *schema.Table, columns []*expr.Column, origins map[*expr.Column]origin) {
		used := a.tables[nameOf(definition)]
		if used == nil {
			return
		}
		if !slices.Contains(t.tables, used) {
			t.tables, used.trials = append(t.tables, used), append(used.trials, t)
		}
		for i, c := range columns {
			if at := used.Find(definition.Columns[i].Name); at >= 0 {
				origins[c] = origin{used, used.Columns[at].Name}
			}
		}
	}
	origins, keys := map[*expr.Column]origin{}, map[origin]bool{}
	for _, node := range plan.PostOrder(s.query.Root) {
		switch n := node.(type) {
		case *plan.Scan:
			use(n.Table, n.Columns, origins)
		case *plan.Write:
			use(n.Table, nil, origins)
		case *plan.CTEScan:
			for i, c := range n.Columns {
				origins[c] = origins[n.Source.Columns[i]]
			}
		case *plan.Compute:
			for _, d := range n.Definitions {
				origins[d.Column] = origins[d.Value.Column]
			}
		case *plan.Join:
			equated, _ := n.Keys()
			for _, key := range equated {
				a.noteJoin(origins[key.Left.Column], origins[key.Right.Column])
			}
		}
		for _, c := range keyColumns(node) {
			keys[origins[c]] = true
		}
	}
	for key := range keys {
		if key.table != nil {
			key.table.keyUses[key.column] += t.runs
		}
	}
}

func (a *advisor) noteJoin(left, right origin) {
	join := [2]origin{left, right}
	if left.table != nil && right.table != nil && left.table != right.table && !slices.Contains(a.joins, join) {
		a.joins = append(a.joins, join)
	}
}

func mapped[T, U any](items []T, change func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = change(item)
	}
	return out
}
