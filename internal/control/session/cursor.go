package session

import (
	"context"

	"mppd/internal/compute"
	"mppd/internal/control/dispatch"
	"mppd/internal/control/planner"
	"mppd/internal/control/statement"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/plan"
)

func init() {
	registerDescribed(statement.ReadsDatabase, declareCursor, func(r *request, s *ast.DeclareCursor) (planner.Description, error) {
		d, err := r.Planner().Describe(s.Query)
		return planner.Description{Params: d.Params}, err
	})
	registerDescribed(statement.UsesSession, fetch, func(r *request, s *ast.Fetch) (planner.Description, error) {
		if s.Move {
			return planner.Description{}, nil
		}
		return planner.Description{Fields: r.CursorFields(s.Cursor.Text)}, nil
	})
	register(statement.UsesSession, func(r *request, s *ast.CloseCursor) (statement.Completion, error) {
		if s.All {
			r.closeCursors()
			return statement.Done("CLOSE CURSOR ALL"), nil
		}
		return statement.Done("CLOSE CURSOR"), r.cursors.Close(s.Name)
	})
}

// closeCursors closes all of them, and the client's portals too.
func (s *Session) closeCursors() {
	s.closePortals(EveryPortal)
	s.cursors.CloseAll()
}

// CursorFields returns the columns of the cursor with a name, or nil.
func (s *Session) CursorFields(name string) []plan.Field {
	if c, err := s.cursors.Find(ast.Ident{Text: name}); err == nil {
		return c.Fields
	}
	return nil
}

func declareCursor(r *request, s *ast.DeclareCursor) (statement.Completion, error) {
	r.BeginImplicit()
	switch {
	case r.nested:
		return statement.None, sqlerr.Unsupported("a T-SQL cursor").At(s.Offset())
	case r.depth == 0 && !s.Hold:
		return statement.None, sqlerr.Unsupported("a T-SQL cursor, or any outside a transaction,").At(s.Offset()).
			Hint("Declare it after BEGIN, or WITH HOLD, and read it with FETCH.")
	}
	c, err := r.Planner().Compile(s.Query)
	if err != nil {
		return statement.None, err
	}
	err = r.cursors.Open(r.ctx, s, c.Fields, func(ctx context.Context, out compute.Output) error {
		detached := r.derive(r.statement)
		detached.ctx = ctx
		_, err := detached.Run(c, dispatch.IO{Output: out})
		return err
	})
	if err != nil {
		return statement.None, err
	}
	opened, err := r.cursors.Find(s.Name)
	if err == nil {
		opened.Permitted = func() error { return r.stillPermits(s.Query, c) }
	}
	return statement.Done("DECLARE CURSOR"), err
}

func fetch(r *request, s *ast.Fetch) (statement.Completion, error) {
	c, err := r.cursors.Find(s.Cursor)
	if err != nil {
		return statement.None, err
	}
	if err := c.Permitted(); err != nil {
		return statement.None, err
	}
	r.BeginImplicit()
	if r.portal != nil {
		r.portal.permitted = c.Permitted
	}
	count := s.Count
	if s.Absolute {
		count -= c.Position
	}
	if count < 0 || count == 0 && !s.Move && c.Position > 0 {
		return statement.None, sqlerr.New(sqlerr.WrongState, "cursor can only scan forward").At(s.Offset())
	}
	var out compute.Output
	command := statement.Command("MOVE")
	if !s.Move {
		command = "FETCH"
		out, err = r.client.Rows(c.Fields)
	}
	if s.Only && count > 1 && err == nil {
		_, err = c.Fetch(r.ctx, count-1, nil)
		count = 1
	}
	if err != nil {
		return statement.None, err
	}
	fetched, err := c.Fetch(r.ctx, count, out)
	return statement.Counted(command, fetched), err
}
