package session

import (
	"slices"

	"mppd/internal/control/planner"
	"mppd/internal/control/statement"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/parser"
	"mppd/internal/sql/parser/token"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// describe gives the first result that is written in a statement, or in a procedure that it calls.
// Parameters that the client gave no type are text, which converts to what is needed.
func (h host) describe() planner.Description {
	d := planner.Description{Params: slices.Clone(h.args.Types)}
	for i := range h.statement.Params {
		if i == len(d.Params) {
			d.Params = append(d.Params, types.Text)
		} else if d.Params[i].IsUnknown() {
			d.Params[i] = types.Text
		}
	}
	h.args.Types = d.Params
	d.Fields, _ = h.procedural.FirstResult(h, h.statement.Step) // it may read a table that is yet to be made
	return d
}

// Describe implements procedure.Host.
func (h host) Describe(step *ast.Step) (_ []plan.Field, err error) {
	defer sqlerr.Recover(&err)
	inner := h.inner(step)
	inner.refresh()
	found, err := inner.Planner().Describe(step.Statement)
	return found.Fields, err
}

// SendColumns implements procedure.Host.
func (h host) SendColumns(fields []plan.Field) error {
	if _, err := h.client.Rows(fields); err != nil {
		return err
	}
	h.client.Complete(statement.Completion{Command: statement.Select, Nested: true, InProcedure: true})
	return nil
}

// FirstResult implements statement.Request.
func (r *request) FirstResult(text, parameters string) ([]plan.Field, error) {
	return r.procedural.FirstResultOf(host{r}, text, parameters)
}

// sendColumns stands in for running a statement, under SET FMTONLY ON.
func (r *request) sendColumns(h *statement.Handler[ast.Statement]) (statement.Completion, error) {
	if err := r.authorize(h); err != nil {
		return statement.None, err
	}
	d, err := h.Describe(r, r.statement.Statement)
	if err != nil || d.Fields == nil {
		return statement.Done("SET"), err
	}
	_, err = r.client.Rows(d.Fields)
	return statement.Counted(statement.Select, 0), err
}

// showAdvisor stands in for running a query, under SET RECOMMENDATIONS ON.
func (r *request) showAdvisor(h *statement.Handler[ast.Statement]) (statement.Completion, error) {
	query, isQuery := r.statement.Statement.(*ast.Query)
	if !isQuery {
		return statement.None, sqlerr.New(sqlerr.WrongState, "only queries are taken while RECOMMENDATIONS is on").Hint("SET RECOMMENDATIONS OFF first.")
	}
	if err := r.authorize(h); err != nil {
		return statement.None, err
	}
	p, err := r.Planner().Compile(query)
	if err != nil {
		return statement.None, err
	}
	r.server.Planners.Workload.Count(p.Recorded)
	return statement.Done("SET"), nil
}

// UndeclaredParameters implements statement.Request. It numbers the variables, and has the binder find the type of each number.
// Drivers ask before they send a NULL, so a script, whose later statements may not bind yet, gets nvarchar and no error.
func (r *request) UndeclaredParameters(text, parameters string) (undeclared []schema.Parameter, _ error) {
	declared, err := parser.Parameters(parameters)
	if err != nil {
		return nil, sqlerr.From(err).Unplaced()
	}
	var names []string
	var known []types.Type
	for _, d := range declared {
		t, err := r.typeNamed(d.Type, r.statement.Dialect)
		if err != nil {
			return nil, sqlerr.From(err).Unplaced()
		}
		names, known = append(names, d.Name.Text), append(known, t)
	}
	numbered, names := token.NumberVariables(text, names)
	statements, _ := r.plans.Parse(r.ctx, numbered, r.statement.Dialect.Only())
	for _, s := range statements {
		if s.IsScript() {
			continue
		}
		d, err := r.describe(r.ctx, s, known)
		if err == nil {
			known = d.Params
		} else if len(statements) == 1 {
			return nil, sqlerr.From(err).Unplaced()
		}
	}
	for i := len(declared); i < len(names); i++ {
		t := types.NationalText
		if i < len(known) && !known[i].IsUnknown() {
			t = known[i]
		}
		undeclared = append(undeclared, schema.Parameter{Name: names[i], Type: t})
	}
	return undeclared, nil
}
