package bind

import (
	"cmp"
	"slices"

	"mppd/internal/data/collate"
	"mppd/internal/data/keys"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind/over"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/frame"
	"mppd/internal/sql/plan"
)

// finishWindows attaches the block's subqueries, HAVING and windows, each after what it uses.
func (b *Binder) finishWindows(k *Block, having []*expr.Expr) {
	var pending expr.Set
	for _, w := range k.windowCalls {
		pending = pending.With(w.Result)
	}
	var late []*plan.Join
	for _, subquery := range k.deferred {
		if pending != nil && needs(subquery, pending) {
			late, pending = append(late, subquery), pending.With(subquery.Right.Output()...)
			if subquery.Mark != nil {
				pending = pending.With(subquery.Mark)
			}
		} else {
			subquery.Left, k.Node = k.Node, subquery
		}
	}
	k.Node = over.Plan(b.Maker, plan.Where(k.Node, having...), k.windowCalls)
	for _, subquery := range late {
		subquery.Left, k.Node = k.Node, subquery
	}
}

// nameWindows reads a WINDOW clause. An entry may extend any before it.
func (k *Block) nameWindows(named []ast.NamedWindow) {
	for i, w := range named {
		CheckLength(i+1, "WINDOW", w.Name)
		if k.windowNamed(w.Name) != nil {
			panic(ast.ErrorAt(w.Name, sqlerr.Windowing, "window %q is defined twice", w.Name.Text))
		}
		k.windows = append(k.windows, ast.NamedWindow{Name: w.Name, Window: k.extended(w.Window)})
	}
}

func (k *Block) windowNamed(name ast.Ident) *ast.Window {
	for _, w := range k.windows {
		if collate.SameName(w.Name.Text, name.Text) {
			return w.Window
		}
	}
	return nil
}

// extended returns w with the clauses of the window that it names.
func (k *Block) extended(w *ast.Window) *ast.Window {
	if w.Base.Text == "" {
		return w
	}
	base := k.windowNamed(w.Base)
	switch {
	case base == nil:
		panic(ast.ErrorAt(w.Base, sqlerr.UndefinedObject, "window %q does not exist", w.Base.Text))
	case w.PartitionBy != nil && base.PartitionBy != nil || w.OrderBy != nil && base.OrderBy != nil || w.Frame != nil && base.Frame != nil:
		panic(ast.ErrorAt(w, sqlerr.Windowing, "this window repeats a clause of window %q", w.Base.Text))
	}
	return &ast.Window{
		Pos: w.Pos, PartitionBy: slices.Concat(base.PartitionBy, w.PartitionBy),
		OrderBy: slices.Concat(base.OrderBy, w.OrderBy), Frame: cmp.Or(w.Frame, base.Frame),
	}
}

func (b *Binder) window(k *Block, w *ast.Window) over.Window {
	CheckLength(len(w.PartitionBy)+len(w.OrderBy), "a window", w)
	over := over.Window{Frame: frame.Default[plan.FrameOffset]()}
	for _, e := range w.PartitionBy {
		if key := b.Expr(k, e); !key.IsInvariant() {
			over.Partition = append(over.Partition, key)
		}
	}
	for _, item := range w.OrderBy {
		over.Order = append(over.Order, b.SortKey(b.Expr(k, item.Expr)))
		over.Directions = append(over.Directions, keys.Order{Descending: item.Descending, NullsFirst: item.NullsFirst})
	}
	switch f := w.Frame; {
	case f != nil:
		over.Frame.Unit, over.Frame.Exclude = f.Unit, f.Exclude
		over.Frame.Start, over.Frame.End = b.frameBound(over, f.Start), b.frameBound(over, f.End)
	case over.Order == nil:
		over.Frame.End.Side = frame.UnboundedFollowing
	}
	return over
}

func (b *Binder) frameBound(over over.Window, written frame.Bound[ast.Expr]) frame.Bound[plan.FrameOffset] {
	bound, at := frame.Bound[plan.FrameOffset]{Side: written.Side}, written.Offset
	if at == nil {
		return bound
	}
	offset := b.constant(at, "the offset of a frame")
	if over.Frame.Unit != frame.Range {
		bound.Offset.Count = b.Coerce(offset, types.BigInt, at)
		return bound
	}
	if len(over.Order) != 1 {
		panic(ast.ErrorAt(at, sqlerr.Windowing, "RANGE with an offset needs exactly one ORDER BY key"))
	}
	key, op := over.Order[0], types.Add
	switch t := key.Type; {
	case t.IsInteger():
		key = b.Coerce(key, types.BigInt, at) // so that a limit may lie outside the key's own type
	case t.Kind == types.KindTime:
		panic(sqlerr.Unsupported("RANGE with an offset over a time of day").At(at.Offset()))
	case t.IsTemporal() && !offset.Type.IsNumber():
		offset = b.Coerce(offset, types.Interval, at)
	case !t.IsNumber() && !t.IsTemporal():
		panic(ast.ErrorAt(at, sqlerr.Windowing, "RANGE with an offset needs a number or a date to order by, not %s", t))
	}
	if (bound.Side == frame.Preceding) != over.Directions[0].Descending {
		op = types.Subtract
	}
	pair := b.Comparable([]*expr.Expr{key, b.Arithmetic(op, key, offset, at)}, at)
	bound.Offset.Key, bound.Offset.Limit = pair[0], pair[1]
	return bound
}

// constant binds an expression that may use no column.
func (b *Binder) constant(e ast.Expr, what string) *expr.Expr {
	value := b.Expr(&Block{Node: plan.OneRow(), Clause: what}, e)
	if !value.IsInvariant() {
		panic(sqlerr.Unsupported("a subquery in %s", what).At(e.Offset()))
	}
	return value
}
