package session

import (
	"mppd/internal/control/procedure"
	"mppd/internal/control/settings"
	"mppd/internal/control/statement"
	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
)

func init() {
	register(statement.UsesSession, begin)
	register(statement.EndsTransaction, commit)
	register(statement.EndsTransaction, rollBack)
	register(statement.UsesSession, func(r *request, s *ast.SetTransaction) (statement.Completion, error) {
		// Outside a transaction it applies, as in T-SQL, to the session.
		return statement.Done("SET"), setMode(r, s.Mode, s.ForSession || r.depth == 0)
	})
	register(statement.UsesSession, func(r *request, s *ast.Savepoint) (statement.Completion, error) {
		if r.depth == 0 {
			return statement.None, sqlerr.New(sqlerr.NoActiveTransaction, "a savepoint needs a transaction").At(s.Offset())
		}
		r.savepoints = append(r.savepoints, r.newSavepoint(s.Name.Text))
		return statement.Done("SAVEPOINT"), nil
	})
	register(statement.UsesSession, func(r *request, s *ast.Release) (statement.Completion, error) {
		i, err := r.findSavepoint(s.Name)
		if err == nil {
			r.savepoints = r.savepoints[:i]
		}
		return statement.Done("RELEASE"), err
	})
}

func begin(r *request, s *ast.Begin) (statement.Completion, error) {
	if r.depth == 0 {
		r.name = s.Name.Text
	}
	if s.Nests { // as in T-SQL, it then counts twice
		r.BeginImplicit()
	}
	if r.depth > 0 && !s.Nests {
		r.client.Notice(statement.Warning, sqlerr.New(sqlerr.ActiveTransaction, "there is already a transaction in progress"))
	} else {
		r.depth++
	}
	return statement.Done("BEGIN"), setMode(r, s.Mode, false)
}

// BeginImplicit implements statement.Request.
func (r *request) BeginImplicit() {
	if r.depth == 0 && r.Settings().ImplicitTransactions {
		r.depth = 1
	}
}

func setMode(r *request, mode ast.TransactionMode, forSession bool) error {
	set := func(name, value string) error {
		if value == "" {
			return nil
		}
		if !forSession {
			return change(r, ast.Ident{Pos: mode.Pos, Text: name}, &value, settings.ForTransaction)
		}
		if r.depth > 0 { // the transaction under way keeps its mode
			present, _ := r.settings.Get(name)
			if err := r.settings.Set(name, &present, settings.ForTransaction); err != nil {
				return err
			}
		}
		return r.settings.Set("default_"+name, &value, settings.ForSession)
	}
	if err := set("transaction_isolation", mode.Isolation); err != nil {
		return err
	}
	return set("transaction_read_only", mode.ReadOnly)
}

func warnIfIdle(r *request) {
	if r.depth == 0 {
		r.client.Notice(statement.Warning, sqlerr.New(sqlerr.NoActiveTransaction, "there is no transaction in progress"))
	}
}

func commit(r *request, _ *ast.Commit) (statement.Completion, error) {
	if r.statement.Dialect.Has(dialect.EmptyCommitFails) && r.Status() != InTransaction {
		return statement.None, refuseCommit(r)
	}
	warnIfIdle(r)
	if r.failed {
		r.rollback()
		return statement.Done("ROLLBACK"), nil
	}
	r.depth = max(r.depth-1, 0)
	return statement.Done(statement.Commit), r.autocommit()
}

func refuseCommit(r *request) error {
	if !r.failed {
		return procedure.Numbered(3902, sqlerr.New(sqlerr.NoActiveTransaction, "COMMIT has no corresponding BEGIN TRANSACTION"))
	}
	r.rollback()
	return sqlerr.New(sqlerr.FailedTransaction, "the transaction had failed, and has been rolled back")
}

func rollBack(r *request, s *ast.Rollback) (statement.Completion, error) {
	if s.To.Text != "" {
		i, err := r.findSavepoint(s.To)
		if err == nil {
			r.rollBackTo(i)
		}
		if err == nil || !collate.SameName(s.To.Text, r.name) {
			return statement.Done("ROLLBACK"), err
		}
	}
	warnIfIdle(r)
	r.rollback()
	return statement.Done("ROLLBACK"), nil
}
