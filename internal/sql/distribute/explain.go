package distribute

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"mppd/internal/data/kernel"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/step"
)

// Explain describes a plan, a line at a time. Given a profile for each step, it adds what a run measured.
func Explain(p *step.Plan, distributions int, evaluate plan.Evaluator, profiles []step.Profile) []string {
	e := explainer{evaluate: evaluate, analyzes: len(profiles) > 0}
	for i, s := range p.Steps {
		e.copies = 1
		if s.Location == step.Distributions {
			e.copies = distributions
		}
		line := fmt.Sprintf("Step %d on %s, then %s%s", s.Number, s.Location, s.MoveText, describeFilters(s.KeyFilters))
		if e.analyzes {
			line += "  (" + milliseconds(profiles[i].Elapsed) + ")"
			e.measures = profiles[i].Operators
		}
		e.lines = append(e.lines, line)
		e.node(s.Root, 1)
	}
	return e.lines
}

type explainer struct {
	evaluate plan.Evaluator
	analyzes bool
	measures []step.Measure // of the operators that are yet to be described
	copies   int            // of the step being described
	lines    []string
}

func describeMove(s *step.Step) string {
	switch {
	case s.Move == step.Keep:
		return "rows stay in place"
	case s.Ranges != nil:
		return s.Move.String() + " on ranges of " + expr.List(s.Keys)
	case s.Keys != nil:
		return s.Move.String() + " on " + expr.List(s.Keys)
	}
	return s.Move.String()
}

func describeFilters(filters []plan.KeyFilter) (text string) {
	for _, f := range filters {
		text += fmt.Sprintf(", making KEYS %d of %s", f.Number, f.Column)
	}
	return text
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1e3) }

// access says how much of a table a scan visits, and which indexes it tries.
func (e *explainer) access(n *plan.Scan) (facts []string) {
	share := func(what string, visited kernel.Mask, all int) {
		count := all
		if visited != nil {
			count = visited.Count()
		}
		facts = append(facts, fmt.Sprintf("%s: %d of %d", what, count, all))
	}
	if e.copies > 1 {
		share("distributions", n.Distributions(nil, e.evaluate, e.copies), e.copies)
	}
	if n.Table.Partitioning != nil {
		partitions := n.Partitions(nil, e.evaluate)
		// What join keys rule out is known only after a run.
		if e.analyzes && slices.ContainsFunc(n.Filters, func(f *expr.Expr) bool { return f.Op == expr.OpKeyFilter }) {
			partitions = append(kernel.Mask{}, e.measures[0].Partitions...)
		}
		share("partitions", partitions, n.Table.Partitions())
	}
	for _, seek := range n.Access.Seeks {
		facts = append(facts, "index: "+seek.Index.Name)
	}
	return facts
}

func (e *explainer) node(node plan.Node, depth int) {
	line, facts := node.String(), []string{fmt.Sprintf("about %.0f rows", node.Estimated().Rows)}
	switch n := node.(type) {
	case *plan.Join:
		line += describeFilters(n.KeyFilters)
	case *plan.Sort:
		if n.Bound != 0 {
			line += describeFilters([]plan.KeyFilter{{Number: n.Bound, Column: n.Keys[0].Column}})
		}
	case *plan.Scan:
		facts = append(facts, e.access(n)...)
	}
	if e.analyzes {
		m := e.measures[0]
		e.measures = e.measures[1:]
		facts = append(facts, fmt.Sprintf("rows: %d", m.Rows()), "time: "+milliseconds(m.Time), fmt.Sprintf("skew: %.2f", m.Skew(e.copies)))
		if m.Spilled > 0 {
			facts = append(facts, "spilled: "+humanize.IBytes(uint64(m.Spilled)))
		}
	}
	e.lines = append(e.lines, strings.Repeat("  ", depth)+line+"  ("+strings.Join(facts, ", ")+")")
	for _, input := range node.Inputs() {
		e.node(*input, depth+1)
	}
}
