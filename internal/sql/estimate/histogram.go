package estimate

import (
	"slices"

	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// A span is the part of a column's rows, in order of value, that some comparisons leave.
type span struct{ from, to float64 }

// histogramShare estimates the share of rows that pass a scan's filters, for where a sample tells nothing.
// Filters that no histogram covers keep the share that they have. With build, missing histograms are made.
func (est *Estimator) histogramShare(n *plan.Scan, shares map[*expr.Expr]float64, build bool) (share float64, ok bool) {
	spans, share := map[*expr.Column]span{}, 1.0
	for _, f := range n.Filters {
		var profile *schema.Profile
		if f.Op == expr.OpCompare && f.Comparison != keys.NotEqual && f.Args[1].IsConst() && !f.Args[1].Value.Null {
			if i := slices.Index(n.Columns, f.Args[0].Column); i >= 0 {
				profile = est.Profile(n.Table, n.Table.Columns[i].ID, build)
			}
		}
		if profile == nil {
			share *= shares[f]
			continue
		}
		passing, column := spanOf(profile, f.Comparison, f.Args[1].Value), f.Args[0].Column
		if earlier, ok := spans[column]; ok {
			passing = span{max(passing.from, earlier.from), min(passing.to, earlier.to)}
		}
		spans[column] = passing
	}
	for _, column := range n.Columns {
		if s, ok := spans[column]; ok {
			share *= max(s.to-s.from, 0)
		}
	}
	return share, len(spans) > 0
}

func spanOf(p *schema.Profile, op keys.Op, value types.Value) span {
	below, equal := locate(p, value)
	s := span{p.Nulls, float64(p.Rows)}
	switch op {
	case keys.Less:
		s.to = below
	case keys.LessOrEqual:
		s.to = below + equal
	case keys.Equal:
		s = span{below, below + equal}
	case keys.GreaterOrEqual:
		s.from = below
	default:
		s.from = below + equal
	}
	return span{s.from / float64(p.Rows), s.to / float64(p.Rows)}
}

// locate estimates how many rows sort below a value, and how many have it.
func locate(p *schema.Profile, value types.Value) (below, equal float64) {
	below = p.Nulls
	for i, step := range p.Steps {
		switch order := keys.CompareValues(value, step.Key.Value(), p.Type); {
		case order == 0:
			return below + step.Below, step.Equal
		case order < 0 && i == 0:
			return below, 0
		case order < 0:
			equal = step.Below / max(step.Distinct, 1)
			return below + (step.Below-equal)*position(p.Steps[i-1].Key.Value(), value, step.Key.Value(), p.Type), equal
		}
		below += step.Below + step.Equal
	}
	return below, 0
}

// position says how far a value is from low to high.
func position(low, value, high types.Value, t types.Type) float64 {
	switch {
	case t.IsFloat() && kernel.IsFinite(low.Float()) && kernel.IsFinite(high.Float()):
		return (value.Float()/2 - low.Float()/2) / (high.Float()/2 - low.Float()/2)
	case t.AlwaysInt() && float64(high.Int()) > float64(low.Int()):
		return (float64(value.Int()) - float64(low.Int())) / (float64(high.Int()) - float64(low.Int()))
	}
	return 0.5
}
