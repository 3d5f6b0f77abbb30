package session

import (
	"slices"

	"mppd/internal/control/planner"
	"mppd/internal/control/procedure"
	"mppd/internal/control/statement"
	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
)

func init() {
	register(statement.ReadsDatabase, prepare)
	register(statement.UsesSession, deallocate)
}

// prepared is a statement that PREPARE has named. EXECUTE finds it as it would a procedure.
type prepared struct {
	*planner.Statement
	params []types.Type
}

func prepare(r *request, s *ast.Prepare) (statement.Completion, error) {
	name := collate.FoldName(s.Name.Text)
	if r.prepared[name] != nil {
		return statement.None, sqlerr.New(sqlerr.DuplicateStatement, "prepared statement %q already exists", s.Name.Text).At(s.Name.Offset())
	}
	declared := make([]types.Type, len(s.Types))
	for i, written := range s.Types {
		var err error
		if declared[i], err = r.typeNamed(written, r.statement.Dialect); err != nil {
			return statement.None, err
		}
	}
	parsed := &planner.Statement{Step: s.Step}
	d, err := r.describe(r.ctx, parsed, declared)
	if err == nil {
		r.prepared[name] = &prepared{parsed, d.Params}
	}
	return statement.Done("PREPARE"), err
}

func (h host) runPrepared(p *prepared, args []procedure.Argument) (err error) {
	if len(args) != len(p.params) {
		return sqlerr.New(sqlerr.Syntax, "the prepared statement takes %d parameters, not %d", len(p.params), len(args))
	}
	given := planner.Arguments{Types: slices.Clone(p.params), Values: make([]types.Value, len(args))}
	for i, arg := range args {
		if p.params[i].Kind == types.KindDecimal && arg.Type.Kind == types.KindDecimal { // it keeps the scale it was written with
			given.Types[i] = arg.Type
		}
		if given.Values[i], err = h.Convert(arg.Datum, given.Types[i]); err != nil {
			return err
		}
	}
	inner := h.derive(p.Statement)
	inner.args, inner.nested = given, false
	err = h.perform(inner, inner.execute)
	if err != nil {
		return sqlerr.From(err).Unplaced()
	}
	return nil
}

func deallocate(r *request, s *ast.Deallocate) (statement.Completion, error) {
	if s.All {
		clear(r.prepared)
		r.client.DeallocateAll()
		return statement.Done("DEALLOCATE ALL"), nil
	}
	name := collate.FoldName(s.Name.Text)
	if r.prepared[name] == nil && !r.client.Deallocate(s.Name.Text) {
		return statement.None, sqlerr.New(sqlerr.UndefinedStatement, "prepared statement %q does not exist", s.Name.Text).At(s.Name.Offset())
	}
	delete(r.prepared, name)
	return statement.Done("DEALLOCATE"), nil
}
