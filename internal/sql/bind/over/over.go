// Package over collects the window calls of a SELECT, and plans them in as few sorts as will do.
package over

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/frame"
	"mppd/internal/sql/plan"
)

// WithinGroups returns the input of n under windows over each of its groups.
func WithinGroups(maker *expr.ColumnMaker, n *plan.Aggregate, calls []Call) plan.Node {
	for i := range calls {
		for _, key := range n.GroupBy {
			calls[i].over.Partition = append(calls[i].over.Partition, key.Ref())
		}
	}
	return Plan(maker, n.Input, calls)
}

// A Window is a bound OVER clause.
type Window struct {
	Partition, Order []*expr.Expr
	Directions       []keys.Order
	Frame            frame.Frame[plan.FrameOffset]
}

// A Call waits in its block until the rows that it ranges over are built.
type Call struct {
	plan.WindowCall
	over Window
}

// Add adds a call to a list, unless the same one is there, and returns its result.
func Add(maker *expr.ColumnMaker, calls *[]Call, call plan.WindowCall, over Window, name string, result types.Type) *expr.Expr {
	call.Result, call.Frame, call.Keys = maker.New(strings.ToLower(name), result), over.Frame, len(over.Order)
	for _, other := range *calls {
		if other.repeats(call, over) {
			return other.Result.Ref()
		}
	}
	*calls = append(*calls, Call{call, over})
	return call.Result.Ref()
}

func (w *Call) repeats(call plan.WindowCall, over Window) bool {
	f, g := w.Frame, call.Frame
	return w.Kind == call.Kind && w.Aggregate == call.Aggregate && w.IgnoreNulls == call.IgnoreNulls && w.Keys == call.Keys &&
		f.Unit == g.Unit && f.Exclude == g.Exclude && f.Start.Side == g.Start.Side && f.End.Side == g.End.Side && w.over.sorts(over) &&
		slices.EqualFunc(w.Exprs(), call.Exprs(), func(x, y **expr.Expr) bool { return expr.SameValue(*x, *y) })
}

// sorts reports whether rows arranged for w are arranged for other too.
func (w Window) sorts(other Window) bool {
	within := func(some, all []*expr.Expr) bool {
		return !slices.ContainsFunc(some, func(e *expr.Expr) bool { return !slices.ContainsFunc(all, e.Equal) })
	}
	n := len(other.Order)
	return within(w.Partition, other.Partition) && within(other.Partition, w.Partition) && n <= len(w.Order) &&
		slices.EqualFunc(w.Order[:n], other.Order, expr.SameValue) && slices.Equal(w.Directions[:n], other.Directions)
}

// Rewrite replaces each expression of the call.
func (w *Call) Rewrite(change func(*expr.Expr) *expr.Expr) {
	w.Args, w.over.Partition, w.over.Order = expr.Map(w.Args, change), expr.Map(w.over.Partition, change), expr.Map(w.over.Order, change)
	args := len(w.Args)
	for _, e := range w.Exprs()[args:] {
		*e = change(*e)
	}
}

// Plan puts calls above input, in as few Windows, and so as few sorts, as
// will do. Those with more partition keys go last, where rows may already lie right for them.
func Plan(maker *expr.ColumnMaker, input plan.Node, calls []Call) plan.Node {
	calls = slices.Clone(calls)
	size := func(w Call) int { return cmp.Or(len(w.over.Partition), math.MaxInt32) } // with none, all rows go to one place
	slices.SortStableFunc(calls, func(x, y Call) int { return cmp.Or(size(x)-size(y), len(y.over.Order)-len(x.over.Order)) })
	for len(calls) > 0 {
		over, node := calls[0].over, &plan.Window{}
		calls = slices.DeleteFunc(calls, func(w Call) bool {
			shares := over.sorts(w.over)
			if shares {
				w.Args = slices.Clone(w.Args)
				node.Calls = append(node.Calls, w.WindowCall)
			}
			return shares
		})
		input = belowWindow(maker, input, node)
		var columns []*expr.Column
		node.Input, columns = plan.Materialize(maker, input, slices.Concat(over.Partition, over.Order)...)
		node.Partition = expr.SetOf(columns[:len(over.Partition)]...)
		for i, c := range columns[len(over.Partition):] {
			node.Order = append(node.Order, plan.SortKey{Column: c, Order: over.Directions[i]})
		}
		input = node
	}
	return input
}

// belowWindow computes before a window those of its arguments that are text of any length, so that it knows what it holds.
func belowWindow(maker *expr.ColumnMaker, input plan.Node, node *plan.Window) plan.Node {
	for _, call := range node.Calls {
		for i, arg := range call.Args {
			if arg.Type.Class() == types.ClassBytes && arg.Type.Length <= 0 && !arg.IsInvariant() {
				var columns []*expr.Column
				input, columns = plan.Materialize(maker, input, arg)
				call.Args[i] = columns[0].Ref()
			}
		}
	}
	return input
}
