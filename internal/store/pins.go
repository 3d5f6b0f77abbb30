package store

import (
	"mppd/internal/sql/schema"
	"mppd/internal/store/manifest"
)

// Scope is the tables that a reader may read. Nil stands for all. Any goroutine may ask it.
type Scope interface {
	Covers(table schema.ID) bool
}

// Pin keeps the files that some tables have in a snapshot, until it is released.
type Pin struct {
	Snapshot *manifest.Snapshot

	store *Store
	scope Scope
	// lastFile is the newest that the snapshot, or a transaction's view of it, can have.
	lastFile uint64
	// claims says that the segments it can see must keep their row IDs.
	claims bool
}

// Pin pins the newest snapshot.
func (s *Store) Pin(scope Scope) *Pin { return s.pin(&Pin{scope: scope}) }

// PinAgain pins a snapshot that is pinned for those tables already, or was made from one that is.
func (s *Store) PinAgain(snapshot *manifest.Snapshot, scope Scope) *Pin {
	return s.pin(&Pin{Snapshot: snapshot, scope: scope})
}

// PinAndClaim is Pin for a transaction that keeps its snapshot and may write. The mover
// leaves alone the segments that it can see, since a merge would look to it like a conflict.
func (s *Store) PinAndClaim(scopeOf func(*manifest.Snapshot) Scope) *Pin {
	s.claims.mu.Lock()
	defer s.claims.mu.Unlock()
	p := s.pin(&Pin{claims: true})
	p.Narrow(scopeOf(p.Snapshot))
	return p
}

func (s *Store) pin(p *Pin) *Pin {
	s.files.mu.Lock()
	defer s.files.mu.Unlock()
	if p.Snapshot == nil {
		p.Snapshot = s.Latest()
	}
	p.store, p.lastFile, s.files.pins[p] = s, s.lastNumber.Load(), true
	return p
}

// Narrow gives up all but some of the pin's tables.
func (p *Pin) Narrow(scope Scope) {
	f := &p.store.files
	f.mu.Lock()
	defer f.mu.Unlock()
	p.scope = scope
}

// Release ends the pin. It does nothing to one that has ended.
func (p *Pin) Release() {
	f := &p.store.files
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.pins, p)
	if p.Snapshot.Sequence < f.lastDeath && len(f.dead) > 0 {
		p.store.wakeUp()
	}
}

func (p *Pin) covers(table schema.ID) bool { return p.scope == nil || p.scope.Covers(table) }

// pinned returns a copy of each pin, so that their scopes can be asked without the lock.
func (f *files) pinned() []Pin {
	pins := make([]Pin, 0, len(f.pins))
	for p := range f.pins {
		pins = append(pins, *p)
	}
	return pins
}

// oldestPin returns the sequence of the oldest snapshot that anyone has, or can yet get.
func (s *Store) oldestPin() uint64 {
	s.files.mu.Lock()
	defer s.files.mu.Unlock()
	oldest := s.Latest().Sequence
	for p := range s.files.pins {
		oldest = min(oldest, p.Snapshot.Sequence)
	}
	return oldest
}

// tableScope covers the tables in it.
type tableScope map[schema.ID]bool

func (s tableScope) Covers(table schema.ID) bool { return s[table] }

// Only returns the scope of one table.
func Only(table schema.ID) Scope { return tableScope{table: true} }
