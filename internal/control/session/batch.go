package session

import (
	"context"
	"slices"

	"mppd/internal/control/planner"
	"mppd/internal/control/procedure"
	"mppd/internal/control/statement"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
)

// RunBatch runs each statement of a client's text. Outside a transaction, each commits by itself.
// An error ends the batch, unless XACT_ABORT is off and it ends only its statement.
func (s *Session) RunBatch(ctx context.Context, text string, client statement.Client) error {
	defer s.endBatch()
	choice := s.Settings().Dialect
	statements, err := s.parse(ctx, text)
	for i := 0; i < len(statements) && err == nil; i++ {
		r := s.newRequest(statements[i], planner.Arguments{}, client)
		err = r.complete(ctx, r.execute)
		if err != nil && (i > 0 || statements[i].Line > 1) { // a script's reader needs to know which statement it was
			failure := *procedure.Classify(err)
			failure.Cause = new(*failure.Cause).At(statements[i].Offset())
			err = &failure
		}
		if err != nil && i+1 < len(statements) && s.reachOf(err) == procedure.EndsStatement {
			s.Abort(err)
			client.Complete(statement.Completion{Failed: true})
			s.deferError(procedure.Classify(err), client)
			err = nil
		}
		if now := s.Settings().Dialect; err == nil && now != choice && i+1 < len(statements) {
			choice = now
			statements, err = s.parse(ctx, text) // a dialect does not move the ends of statements
		}
	}
	if err = s.lastError(err, client); err != nil {
		s.Abort(err)
	}
	return err
}

// Call runs a procedure for a client that sends its name and arguments, and no text. It commits as RunBatch does.
func (s *Session) Call(ctx context.Context, name ast.Name, args []procedure.Argument, client statement.Client) (result procedure.Result, err error) {
	defer s.endBatch()
	step := &ast.Step{Statement: &ast.Exec{Name: name}, Text: "EXEC " + name.String(), Line: 1, Dialect: s.Settings().Dialect.Dialect}
	r := s.newRequest(&planner.Statement{Step: step}, planner.Arguments{}, client)
	call := func() (statement.Completion, error) {
		result, err = s.procedural.Call(r.ctx, host{r}, name, args)
		return statement.Done(statement.Exec), err
	}
	err = r.complete(ctx, func() (statement.Completion, error) { return r.recorded(call) })
	if err = s.lastError(err, client); err != nil {
		s.Abort(err)
	}
	return result, err
}

// complete does what a request is for, commits it if no transaction is open, and only then tells the client.
func (r *request) complete(ctx context.Context, do func() (statement.Completion, error)) error {
	done, err := r.executeTimed(ctx, do)
	if err == nil {
		err = r.Sync()
	}
	if err == nil {
		r.client.Complete(done)
	}
	return err
}

// parse returns the statements of a client's text. One that does not parse is recorded as a request that failed.
func (s *Session) parse(ctx context.Context, text string) ([]*planner.Statement, error) {
	choice := s.Settings().Dialect
	ctx, _, stop := withStatementTimeout(ctx, s.Settings().StatementTimeout)
	defer stop()
	statements, err := s.plans.Parse(ctx, text, choice)
	if err != nil {
		err = sqlerr.WithCause(ctx, err)
		s.entry.Refuse(text, choice.Dialect, false, err)
	}
	return statements, err
}

// Prepare returns the one statement of a text, or nil if it has none. Several that use variables or procedures count as one.
func (s *Session) Prepare(ctx context.Context, text string) (*planner.Statement, error) {
	statements, err := s.parse(ctx, text)
	switch {
	case len(statements) == 0:
		return nil, err
	case len(statements) == 1:
		return statements[0], nil
	case !slices.ContainsFunc(statements, (*planner.Statement).IsScript):
		return nil, sqlerr.New(sqlerr.Syntax, "a prepared statement cannot hold several statements")
	}
	block := &ast.Block{}
	for _, s := range statements {
		block.Steps = append(block.Steps, s.Step)
	}
	last := statements[len(statements)-1]
	return &planner.Statement{Step: &ast.Step{Statement: block, Text: text, Line: 1, Params: last.Params, Dialect: last.Dialect, OpensBatch: true}}, nil
}

// Describe returns a statement's result columns, and the type of each parameter, given those already known.
// A statement that cannot be bound is recorded as a request that failed.
func (s *Session) Describe(ctx context.Context, prepared *planner.Statement, params []types.Type) (planner.Description, error) {
	ctx, _, stop := withStatementTimeout(ctx, s.Settings().StatementTimeout)
	defer stop()
	d, err := s.describe(ctx, prepared, params)
	if err != nil {
		err = sqlerr.WithCause(ctx, err)
		s.entry.Refuse(prepared.Text, prepared.Dialect, true, err)
	}
	return d, err
}

func (s *Session) describe(ctx context.Context, prepared *planner.Statement, params []types.Type) (_ planner.Description, err error) {
	defer sqlerr.Recover(&err)
	r := s.newRequest(prepared, planner.Arguments{Types: params}, nil)
	r.ctx = ctx
	if prepared.IsScript() {
		return host{r}.describe(), nil
	}
	h := statement.HandlerOf(prepared.Statement)
	if err := r.ready(h.Access); err != nil {
		return planner.Description{}, err
	}
	return h.Describe(r, prepared.Statement)
}
