package distribute

import (
	"reflect"
	"slices"
	"strings"

	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/step"
)

// Every plan is outlined for the activity views, which keep the outline and not the plan. These bound what that costs.
const (
	mostOutlined   = 1000 // operators of a plan, besides the last of each step
	mostTerms      = 200  // in the expressions of an operator that is spelled out
	longestOutline = 400  // bytes for each operator
)

// outline lists the operators of a fragment, in the order of plan.All.
func (p *planner) outline(list []step.Operator, node plan.Node, depth int) []step.Operator {
	list = append(list, step.Operator{Depth: depth, Text: describe(node), EstimatedRows: min(node.Estimated().Rows, 1e18)})
	p.outlined++
	for _, input := range node.Inputs() {
		if p.outlined < mostOutlined {
			list = p.outline(list, *input, depth+1)
		}
	}
	return list
}

func describe(node plan.Node) string {
	if isLarge(node) {
		if scan, ok := node.(*plan.Scan); ok {
			return "Scan " + scan.Table.QualifiedName() + " where …"
		}
		return reflect.TypeOf(node).Elem().Name() + " …"
	}
	text := node.String()
	if len(text) > longestOutline {
		return strings.ToValidUTF8(text[:longestOutline], "") + "…"
	}
	return text
}

func isLarge(node plan.Node) bool {
	if _, isValues := node.(*plan.Values); isValues { // which shows only its count
		return false
	}
	terms := 0
	tooMany := func(*expr.Expr) bool {
		terms++
		return terms > mostTerms
	}
	return slices.ContainsFunc(node.Exprs(), func(e **expr.Expr) bool { return (*e).Any(tooMany) })
}
