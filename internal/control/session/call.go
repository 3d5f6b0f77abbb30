package session

import (
	"mppd/internal/control/planner"
	"mppd/internal/control/procedure"
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/ddl"
	"mppd/internal/control/statement/permit"
	"mppd/internal/data/collate"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/schema"
)

// Find looks for a prepared statement, a system procedure and a user's, in that order.
func (h host) Find(name ast.Name) (*procedure.Procedure, error) {
	bare := collate.FoldName(name.Last().Text)
	if p := h.prepared[bare]; p != nil && len(name) == 1 {
		return &procedure.Procedure{Steps: []*ast.Step{p.Step}, Positional: func(args []procedure.Argument) error { return h.runPrepared(p, args) }}, nil
	}
	if p := statement.ProcedureNamed(bare); p != nil && procedure.IsSystemName(name, bare) {
		if p.Text != "" {
			return h.parseProcedure(nil, p.Text, dialect.Synapse)
		}
		return &procedure.Procedure{Params: p.Params, Native: func(args []types.Value) error { return h.runSystem(p, args) }}, nil
	}
	h.refresh()
	entry, err := h.Catalog().Find(name)
	if err != nil || entry == nil || !ddl.IsRoutine(entry, ast.ProcedureObject) {
		return nil, err
	}
	if err := permit.OnEntry(h.request, entry, schema.Execute); err != nil {
		return nil, err
	}
	if h.portal != nil && h.security.Routine == nil && !h.portal.hasResult {
		h.portal.permitted = func() error {
			h.refresh()
			return permit.OnObject(h.request, name, schema.Execute)
		}
	}
	return h.parseProcedure(entry.Routine, entry.Routine.Text, entry.Routine.Dialect)
}

// parseProcedure is given no routine for a system procedure.
func (h host) parseProcedure(routine *schema.Routine, text string, d dialect.Dialect) (*procedure.Procedure, error) {
	steps, err := h.Parse(text, d)
	if err != nil {
		return nil, err
	}
	definition, _ := steps[0].Statement.(*ast.CreateRoutine)
	return &procedure.Procedure{Routine: routine, Params: definition.Params, Steps: definition.Steps}, nil
}

func (h host) runSystem(p *statement.Procedure, args []types.Value) error {
	r := h.derive(h.statement)
	r.args, r.nested = planner.Arguments{}, true
	return h.perform(r, func() (statement.Completion, error) {
		if err := r.ready(p.Access); err != nil {
			return statement.None, err
		}
		if r.Settings().FormatOnly {
			return statement.Done(statement.Exec), nil
		}
		if err := statement.CheckWritable(r, p.Access); err != nil {
			return statement.None, err
		}
		return r.runHandler(p.Access, func() (statement.Completion, error) { return statement.Done(statement.Exec), p.Run(r, args) })
	})
}
