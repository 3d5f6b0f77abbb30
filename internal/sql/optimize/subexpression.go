package optimize

import (
	"mppd/internal/data/list"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// shareSubexpressions computes once each value that the expressions of a node have in common.
func (o *optimizer) shareSubexpressions(root plan.Node) plan.Node {
	return o.bottomUp(root, func(node plan.Node) plan.Node {
		switch n := node.(type) {
		case *plan.Compute:
			o.computeBelow(n, &n.Input)
		case *plan.Aggregate:
			o.computeBelow(n, &n.Input)
		case *plan.Filter:
			n.Predicates = withLets(n.Predicates)
		case *plan.Scan:
			n.Filters = withLets(n.Filters)
		}
		return node
	})
}

// computeBelow moves the common subexpressions of a node to a Compute on its input, and uses those that one has already.
func (o *optimizer) computeBelow(n plan.Node, input *plan.Node) {
	const mostShared = 64 // each is a pass over the expressions
	use := func(d plan.Definition) {
		plan.MapExprs(n, func(e *expr.Expr) *expr.Expr { return e.Replace(d.Value, d.Column.Ref()) })
	}
	if below, ok := (*input).(*plan.Compute); ok && len(below.Definitions) <= mostShared {
		for _, d := range below.Definitions {
			if isWorthSharing(d.Value) {
				use(d)
			}
		}
	}
	shared := &plan.Compute{Unary: plan.Over(*input)}
	for len(shared.Definitions) < mostShared {
		sqlerr.Checkpoint(o.ctx)
		exprs := list.Map(n.Exprs(), func(e **expr.Expr) *expr.Expr { return *e })
		common := largestRepeated(exprs, exprs, func(e *expr.Expr) bool { return !shared.Defined().UsedBy(e) })
		if common == nil {
			break
		}
		d := plan.Definition{Column: o.maker.New("shared", common.Type), Value: common}
		shared.Definitions = append(shared.Definitions, d)
		use(d)
	}
	if shared.Definitions != nil {
		*input = shared
		o.computeBelow(shared, &shared.Input)
	}
}

// withLets joins into one term those of a conjunction that repeat a call, as BETWEEN does, and has it make the call once.
func withLets(terms []*expr.Expr) (joined []*expr.Expr) {
	const mostTerms = 16
	if len(terms) > mostTerms {
		return terms
	}
	for len(terms) > 0 {
		term, count := terms[0], 1
		if call := largestRepeated(terms[:1], terms, isScalarCall); call != nil {
			for count < len(terms) && terms[count].Any(call.Equal) {
				count++
			}
			if run := expr.And(terms[:count]...); !run.IsVolatile() && largestRepeated([]*expr.Expr{run}, []*expr.Expr{run}, call.Equal) != nil {
				term = expr.Shared(call, run)
			} else {
				count = 1
			}
		}
		joined, terms = append(joined, term), terms[count:]
	}
	return joined
}

func isScalarCall(e *expr.Expr) bool { return e.Op == expr.OpCall }

// largestRepeated returns the largest part of some expressions that every row computes, that suits, and that occurs twice in all.
func largestRepeated(some, all []*expr.Expr, suits func(*expr.Expr) bool) (largest *expr.Expr) {
	const mostNodes = 5000
	size := 0
	for _, e := range all {
		size += e.Size()
	}
	if size > mostNodes {
		return nil
	}
	counts := expr.CountParts(all)
	var visit func(*expr.Expr)
	visit = func(e *expr.Expr) {
		if largest != nil && e.Size() <= largest.Size() {
			return
		}
		if counts(e) > 1 && isWorthSharing(e) && suits(e) {
			largest = e
			return
		}
		for _, arg := range eagerArgs(e) {
			visit(arg)
		}
	}
	for _, e := range some {
		visit(e)
	}
	return largest
}

// eagerArgs returns the arguments that are computed for every row. Any other may be guarded from an error.
func eagerArgs(e *expr.Expr) []*expr.Expr {
	switch e.Op {
	case expr.OpCase, expr.OpCoalesce, expr.OpAnd, expr.OpOr, expr.OpLet:
		return e.Args[:1]
	}
	return e.Args
}

// isWorthSharing leaves out comparisons, whose masks cost less to make again than to keep as values.
func isWorthSharing(e *expr.Expr) bool {
	switch e.Op {
	case expr.OpCast:
		if e.Conversion().IsNoOp() {
			return false
		}
	case expr.OpArithmetic, expr.OpCall, expr.OpCase, expr.OpCoalesce, expr.OpLike:
	default:
		return false
	}
	return !e.IsInvariant() && !e.IsVolatile()
}
