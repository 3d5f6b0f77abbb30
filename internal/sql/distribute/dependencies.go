package distribute

import (
	"slices"

	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/step"
)

// noteDependencies tells each step which earlier ones it needs.
func noteDependencies(p *step.Plan) {
	makers := make([]int, p.KeyFilters+1) // zero for a filter that is made within the step that uses it
	for _, s := range p.Steps {
		for _, number := range keyFiltersTested(s.Root) {
			if makers[number] != 0 {
				s.Consults = append(s.Consults, makers[number])
			}
		}
		if s.Ranges != nil {
			s.Consults = append(s.Consults, s.Number-1)
		}
		s.Needs = slices.Clone(s.Consults)
		for _, r := range s.Receives {
			s.Needs = append(s.Needs, r.From)
		}
		s.Consults, s.Needs = distinct(s.Consults), distinct(s.Needs)
		for _, f := range s.KeyFilters {
			makers[f.Number] = s.Number
		}
	}
}

// noteNarrowing follows each key filter from the steps that test it up to the one that joins its keys.
func noteNarrowing(p *step.Plan) {
	unjoined := make([][]int, len(p.Steps)+1) // for each step, the makers of such filters
	for _, s := range p.Steps {
		makers := slices.Clone(s.Consults)
		for _, r := range s.Receives {
			makers = append(makers, unjoined[r.From]...)
		}
		makers = slices.DeleteFunc(distinct(makers), func(maker int) bool {
			return slices.ContainsFunc(s.Receives, func(r *step.Receive) bool { return r.From == maker })
		})
		unjoined[s.Number], s.IsNarrowed = makers, len(makers) > 0
	}
}

func distinct(numbers []int) []int {
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

func keyFiltersTested(root plan.Node) (numbers []int) {
	for node := range plan.All(root) {
		var filters []*expr.Expr
		switch n := node.(type) {
		case *plan.Scan:
			filters = n.Filters
		case *plan.Stream:
			filters = n.Hints
		}
		for _, e := range filters {
			if e.Op == expr.OpKeyFilter {
				numbers = append(numbers, e.Index)
			}
		}
	}
	return numbers
}
