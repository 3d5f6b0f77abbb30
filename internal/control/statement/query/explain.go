package query

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"mppd/internal/compute"
	"mppd/internal/control/advisor"
	"mppd/internal/control/dispatch"
	"mppd/internal/control/planner"
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/permit"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/distribute"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

func init() {
	statement.Register(statement.Handler[*ast.Explain]{
		Access: statement.ReadsDatabase,
		Authorize: func(r statement.Request, s *ast.Explain) error {
			return cmp.Or(permit.OnDatabase(r, schema.ShowPlan), authorizeInner(r, s))
		},
		Run:      explain,
		Describe: describeExplain,
	})
}

func planFields(s *ast.Explain) []plan.Field {
	if s.XML {
		return statement.TextFields("explain")
	}
	return statement.TextFields("QUERY PLAN")
}

func authorizeInner(r statement.Request, s *ast.Explain) error {
	if inner := statement.HandlerOf(s.Statement); inner != nil {
		return inner.Authorize(r, s.Statement)
	}
	return nil
}

func describeExplain(r statement.Request, s *ast.Explain) (planner.Description, error) {
	inner := statement.HandlerOf(s.Statement)
	if inner == nil {
		return planner.Description{}, statement.NoPlan(s.Statement)
	}
	d, err := inner.Describe(r, s.Statement)
	return planner.Description{Params: d.Params, Fields: planFields(s)}, err
}

// explained plans the statement of an EXPLAIN.
func explained(r statement.Request, s *ast.Explain) (*planner.Plan, error) {
	inner := statement.HandlerOf(s.Statement)
	if inner == nil {
		return nil, statement.NoPlan(s.Statement)
	}
	if s.Analyze {
		if err := statement.CheckWritable(r, inner.Access); err != nil {
			return nil, err
		}
	}
	p, err := inner.Explain(r, s.Statement, s.Analyze)
	if err == nil && p.JoinsHidden {
		err = permit.OnDatabase(r, schema.AlterAnyPolicy)
	}
	return p, err
}

func explain(r statement.Request, s *ast.Explain) (statement.Completion, error) {
	start := time.Now()
	p, err := explained(r, s)
	if err != nil {
		return statement.None, err
	}
	planned := time.Now()
	outcome := dispatch.Outcome{Steps: p.Steps}
	if s.Analyze {
		if outcome, err = r.Run(p, dispatch.IO{Output: compute.Discard, Profiles: true}); err != nil {
			return statement.None, err
		}
	}
	ran, nodes, distributions := time.Now(), r.Server().Dispatcher.Nodes(), r.Server().Store.Distributions()
	var advice []advisor.Recommendation
	if s.Recommend {
		if advice, err = r.Planner().AdviseOn(r.Context(), r.Catalog(), nodes, p.Alone); err != nil {
			return statement.None, err
		}
	}
	evaluate, release := r.Planner().Evaluator()
	defer release()
	if s.XML {
		return statement.Done("EXPLAIN"), sendXML(r, s, distribute.NewDocument(outcome.Steps, s.Text, nodes, distributions, evaluate), advice)
	}
	lines := distribute.Explain(outcome.Steps, distributions, evaluate, outcome.Profiles)
	if outcome.Restarts > 0 {
		lines = append(lines, fmt.Sprintf("Restarts: %d, with steps chosen from the rows that earlier ones gave", outcome.Restarts))
	}
	lines = append(lines, "Dialect: "+r.Catalog().Dialect().String())
	if s.Analyze {
		lines = append(lines, fmt.Sprintf("Planning: %.2f ms, execution: %.2f ms", planned.Sub(start).Seconds()*1e3, ran.Sub(planned).Seconds()*1e3))
	}
	if s.Recommend {
		lines = append(lines, describeAdvice(advice)...)
	}
	return statement.Done("EXPLAIN"), statement.SendText(r, planFields(s), lines)
}

func describeAdvice(advice []advisor.Recommendation) (lines []string) {
	if len(advice) == 0 {
		return []string{"No recommendations"}
	}
	for _, a := range advice {
		lines = append(lines, fmt.Sprintf("Recommendation %s: %s from %s to %s, saving about %d moved rows",
			a.Kind, a.Table.QualifiedName(), a.Current, a.Recommended, a.Saving), "  -- "+strings.Join(strings.Fields(a.Evidence), " "))
		for line := range strings.Lines(a.Script) {
			lines = append(lines, "  "+strings.TrimSuffix(line, "\n"))
		}
	}
	return lines
}

func sendXML(r statement.Request, s *ast.Explain, document *distribute.Document, advice []advisor.Recommendation) error {
	if s.Recommend {
		document.Recommendations = &distribute.Recommendations{}
	}
	for _, a := range advice {
		document.Recommendations.List = append(document.Recommendations.List, distribute.Recommendation{
			Kind: string(a.Kind), Table: a.Table.QualifiedName(), Current: a.Current, Recommended: a.Recommended,
			Saving: a.Saving, Evidence: a.Evidence, Script: a.Script,
		})
	}
	text, err := document.Text()
	if err != nil {
		return err
	}
	return statement.SendText(r, planFields(s), []string{text})
}
