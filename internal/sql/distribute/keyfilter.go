package distribute

import (
	"slices"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/step"
)

// addKeyFilters lets scans drop the rows that a join or a top-N above them would.
// The node runs at the given location.
func (p *planner) addKeyFilters(node plan.Node, at step.Location) {
	sqlerr.Checkpoint(p.ctx)
	switch n := node.(type) {
	case *move:
		at = n.from
	case *plan.Join:
		p.filterByJoin(n, at)
	case *plan.Sort:
		p.filterByTop(n)
	}
	for _, input := range node.Inputs() {
		p.addKeyFilters(*input, at)
	}
}

// A target is a column of a scan that a filter could apply to.
type target struct {
	scan   *plan.Scan
	view   *plan.Stream // in place of scan: a system view, which takes the filter as a hint
	column *expr.Column
	// earlier says that the scan is in another step, and built says that it feeds a hash table.
	earlier, built bool
	depth          int // below the node that makes the filter
}

// isPartitionColumn reports whether the mere range of some keys could spare the scan whole partitions.
func (t target) isPartitionColumn() bool {
	if t.scan == nil {
		return false
	}
	p := t.scan.Table.Partitioning
	return p != nil && t.column == t.scan.Columns[t.scan.Table.Position(p.Column)]
}

func (p *planner) filterByJoin(j *plan.Join, at step.Location) {
	const worthAStep = 4 // scanned rows for each key
	if !j.Kind.DropsUnmatchedLeft() || at == step.Control && plan.Recurs(j) {
		return
	}
	keys, _ := j.Keys()
	for _, key := range keys {
		if key.NullsMatch || !isIntColumn(key.Left) || !isIntColumn(key.Right) {
			continue
		}
		found := targets(j.Left, target{column: key.Left.Column})
		if isWholeTable(j.Right) {
			found = slices.DeleteFunc(found, func(t target) bool { return !t.isPartitionColumn() })
		}
		source, moved := j.Right.(*move)
		// A scan in another step runs before this one builds its table, unless the right side gets a step too.
		if !moved && slices.ContainsFunc(found, func(t target) bool {
			return t.earlier && t.scan != nil && t.scan.Rows > worthAStep*j.Right.Estimated().Rows
		}) {
			source, moved = placed{j.Right, placement{at: at}}.moved(step.Keep, nil), true
			j.Right = source
		}
		if found = slices.DeleteFunc(found, func(t target) bool { return t.earlier && !moved }); len(found) == 0 {
			continue
		}
		filter := (plan.KeyFilter{Number: p.apply(found), Column: key.Right.Column})
		if moved {
			source.keyFilters = append(source.keyFilters, filter)
		} else {
			j.KeyFilters = append(j.KeyFilters, filter)
		}
	}
}

func isIntColumn(e *expr.Expr) bool { return e.Op == expr.OpColumn && e.Type.AlwaysInt() }

// isWholeTable reports whether a node has all the rows of a table, whose keys are unlikely to rule anything out.
func isWholeTable(n plan.Node) bool {
	switch n := n.(type) {
	case *move:
		return isWholeTable(n.Input)
	case *plan.Compute:
		return isWholeTable(n.Input)
	case *plan.Scan:
		return len(n.Filters) == 0
	}
	return false
}

func (p *planner) filterByTop(n *plan.Sort) {
	if n.Count == nil || n.Keys == nil || n.Per != nil || n.Percent || n.WithTies || !n.Keys[0].Column.Type.AlwaysInt() {
		return
	}
	found := slices.DeleteFunc(targets(n.Input, target{column: n.Keys[0].Column}), func(t target) bool { return t.earlier || t.built || t.scan == nil })
	if len(found) > 0 {
		n.Bound = p.apply(found)
	}
	for _, t := range found {
		t.scan.BestFirst = &plan.SortKey{Column: t.column, Order: n.Keys[0].Order}
	}
}

// apply adds a new filter to some scans, after their cheap filters, and returns its number.
func (p *planner) apply(found []target) int {
	p.plan.KeyFilters++
	for _, t := range found {
		filter := expr.New(expr.Head{Op: expr.OpKeyFilter, Type: types.Bit, Index: p.plan.KeyFilters}, t.column.Ref())
		if t.view != nil {
			t.view.Hints = append(slices.Clip(t.view.Hints), filter)
			continue
		}
		at := slices.IndexFunc(t.scan.Filters, func(e *expr.Expr) bool {
			return e.MayFail() || e.Any(func(e *expr.Expr) bool { return e.Op == expr.OpLike || e.Op == expr.OpKeyFilter })
		})
		if at < 0 {
			at = len(t.scan.Filters)
		}
		t.scan.Filters = slices.Insert(t.scan.Filters, at, filter)
	}
	return p.plan.KeyFilters
}

// targets finds the scans below node where dropping a value of t's column drops only rows of node with that value.
func targets(node plan.Node, t target) (found []target) {
	const deepest = 64 // or else each join of a long chain would filter every scan
	t.depth++
	if t.depth > deepest {
		return nil
	}
	switch n := node.(type) {
	case *plan.Scan:
		t.scan = n
		if slices.Contains(n.Columns, t.column) {
			found = append(found, t)
		}
		return found
	case *plan.Stream:
		if _, isView := n.Source.(plan.SystemView); isView && slices.Contains(n.Columns, t.column) {
			t.view = n
			return []target{t}
		}
	case *plan.Join:
		return targetsInJoin(n, t)
	case *plan.Union:
		position := slices.Index(n.Columns, t.column)
		for i := 0; position >= 0 && i < len(n.Branches); i++ {
			t.column = n.Branches[i].Columns[position]
			found = append(found, targets(n.Branches[i].Input, t)...)
		}
		return found
	case *move:
		t.earlier = true
	case *plan.Aggregate:
		t.built = true
	case *plan.Sort:
		if n.Limits() {
			return nil
		}
	case *plan.Window:
		t.built = true
		if !slices.Contains(n.Partition, t.column) {
			return nil
		}
	case *plan.Compute:
		for _, d := range n.Definitions {
			if d.Column == t.column && isIntColumn(d.Value) {
				t.column = d.Value.Column
			}
		}
	}
	if inputs := node.Inputs(); len(inputs) == 1 {
		return targets(*inputs[0], t)
	}
	return nil
}

func targetsInJoin(j *plan.Join, t target) []target {
	left, right := t, t
	right.built = true
	near, far, nearSide, farSide := &left, &right, j.Left, j.Right
	padded := j.Kind == plan.Full || j.Kind == plan.Right
	rightColumns := j.Right.Output() // the left side is the deeper, and costs more to ask
	if rightColumns.Has(t.column) {
		near, far, nearSide, farSide, padded = far, near, farSide, nearSide, j.Kind.PadsRight()
	}
	if padded {
		return nil
	}
	found := targets(nearSide, *near)
	// What the column is joined to can be filtered as well: it matches no other value.
	for _, e := range j.On {
		if a, b, ok := e.EquatedColumns(); ok && (a == t.column || b == t.column) {
			far.column = a
			if a == t.column {
				far.column = b
			}
			far.built = true
			if far.column.Type.AlwaysInt() && rightColumns.Has(far.column) != rightColumns.Has(t.column) {
				found = append(found, targets(farSide, *far)...)
			}
		}
	}
	return found
}
