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
	number         int // among all that the session has made
	work           txn.Mark
	settings       settings.Mark
	cursors, locks int
}

func (s *Session) newSavepoint(name string) savepoint {
	s.savepointsMade++
	point := savepoint{name: name, number: s.savepointsMade, settings: s.settings.Mark(), cursors: s.cursors.Mark(), locks: len(s.entry.Locks)}
	if s.txn != nil {
		point.work = s.txn.Mark()
	}
	return point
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
	s.savepoints, s.failed = s.savepoints[:i+1], false
	s.undoSince(s.savepoints[i])
}

func (s *Session) undoSince(point savepoint) {
	s.halfDone = false
	s.closePortals(func(p *Portal) bool { return p.endsAt(point) })
	s.cursors.RollBackTo(point.cursors)
	s.entry.KeepLocks(point.locks)
	s.settings.RollBackTo(point.settings)
	if s.txn != nil {
		s.txn.RollBackTo(point.work)
	}
}
