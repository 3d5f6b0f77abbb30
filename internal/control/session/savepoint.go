package session

import (
	"slices"

	"mppd/internal/control/settings"
	"mppd/internal/control/txn"
	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
)

// A savepoint is a moment that a transaction can go back to.
type savepoint struct {
	name           string
	work           txn.Mark
	settings       settings.Mark
	cursors, locks int
}

func init() {
	register(handler[*ast.Savepoint]{access: usesSession, run: func(r *request, s *ast.Savepoint) (string, error) {
		if r.depth == 0 {
			return "", sqlerr.New(sqlerr.NoActiveTransaction, "a savepoint needs a transaction").At(s.Offset())
		}
		point := savepoint{name: s.Name.Text, settings: r.settings.Mark(), cursors: r.cursors.Mark(), locks: len(r.entry.Locks)}
		if r.txn != nil {
			point.work = r.txn.Mark()
		}
		r.savepoints = append(r.savepoints, point)
		return "SAVEPOINT", nil
	}})
	register(handler[*ast.Release]{access: usesSession, run: func(r *request, s *ast.Release) (string, error) {
		i, err := r.findSavepoint(s.Name)
		if err == nil {
			r.savepoints = r.savepoints[:i]
		}
		return "RELEASE", err
	}})
}

// findSavepoint returns the position of the latest savepoint with a name.
func (s *Session) findSavepoint(name ast.Ident) (int, error) {
	if s.depth == 0 {
		return 0, sqlerr.New(sqlerr.NoActiveTransaction, "a savepoint needs a transaction").At(name.Offset())
	}
	for i, point := range slices.Backward(s.savepoints) {
		if collate.SameName(point.name, name.Text) {
			return i, nil
		}
	}
	return 0, sqlerr.New(sqlerr.UndefinedSavepoint, "savepoint %q does not exist", name.Text).At(name.Offset())
}

// rollBackTo returns to a savepoint, which stays.
func (s *Session) rollBackTo(i int) {
	point := s.savepoints[i]
	s.savepoints, s.failed = s.savepoints[:i+1], false
	s.cursors.RollBackTo(point.cursors)
	s.entry.KeepLocks(point.locks)
	s.settings.RollBackTo(point.settings)
	if s.txn != nil {
		s.txn.RollBackTo(point.work)
	}
}
