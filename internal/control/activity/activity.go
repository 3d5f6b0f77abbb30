// Package activity records the sessions and requests of the server, for the activity views and for KILL.
// It keeps those that are open, and the latest of those that have ended, in memory. Package history saves them.
package activity

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"mppd/internal/control/txn"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/schema"
)

// How many ended sessions and requests are kept, and of how many requests the steps.
const (
	kept         = 10_000
	keptDetailed = 1_000
)

// Log is the activity of one server. One lock guards it and all that it holds.
type Log struct {
	Indexes Usage // which has a lock of its own

	// OnEnd, if set, is told of each request that has ended. It must not look at its text or progress.
	OnEnd func(*Request)

	mu          sync.Mutex
	open        map[int]*Session
	closed      ring[*Session]
	running     map[int64]*Request
	ended       ring[*Request]
	lastRequest int64
	lastSession int
	begun       uint64 // requests that are listed
}

// A ring keeps the latest items that were added.
type ring[T any] struct {
	items []T
	added int
}

func (r *ring[T]) add(item T) {
	if len(r.items) < kept {
		r.items = append(r.items, item)
	} else {
		r.items[r.added%kept] = item
	}
	r.added++
}

// Session is the record of one connection.
type Session struct {
	ID                    int
	Database              schema.ID
	DatabaseName, Login   string
	Application, Client   string
	Opened                time.Time
	Requests, LastRequest int64
	Running               int  `json:"-"` // requests
	InTransaction         bool `json:"-"`
	Closed, Killed        bool
	Spilled               int64 `json:"-"` // bytes, by its plans that have ended
	// Locks has those of the transaction, in the order that they were asked for.
	Locks []Lock `json:"-"`

	log       *Log
	locked    map[string]int // positions in Locks
	terminate func(cause error)
	monitors  bool
}

// Lock is one that a session holds or, until Granted is set, waits for.
type Lock struct {
	Key            string
	Mode           txn.Mode
	Request        int64
	Asked, Granted time.Time
}

// NewSessionID returns a number that no session in the log has.
func (l *Log) NewSessionID() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lastSession++
	return l.lastSession
}

// LastSession returns the highest number so far.
func (l *Log) LastSession() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.lastSession
}

// OpenSessions counts them.
func (l *Log) OpenSessions() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.open)
}

// MarkMonitor keeps the queries of an open session out of the log. Its other statements are recorded. No SQL can ask for this.
func (l *Log) MarkMonitor(session int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if s := l.open[session]; s != nil {
		s.monitors = true
	}
}

// Open records a new session.
func (l *Log) Open(id int, database *schema.Database, login string) *Session {
	s := &Session{ID: id, Database: database.ID, DatabaseName: database.Name, Login: login, Opened: time.Now(), log: l, locked: map[string]int{}}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open == nil {
		l.open, l.running = map[int]*Session{}, map[int64]*Request{}
	}
	l.open[id] = s
	return s
}

func (s *Session) update(change func()) {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	change()
}

// Attach notes the client's address and name, and how to end its connection.
func (s *Session) Attach(client, application string, terminate func(cause error)) {
	s.update(func() { s.Client, s.Application, s.terminate = client, application, terminate })
}

// Move records that the session has changed to another database.
func (s *Session) Move(to *schema.Database) {
	s.update(func() { s.Database, s.DatabaseName = to.ID, to.Name })
}

// Close records the end of the session.
func (s *Session) Close() {
	s.update(func() {
		delete(s.log.open, s.ID)
		s.Closed, s.InTransaction, s.terminate = true, false, nil
		s.log.closed.add(s)
	})
}

// Ask records that the latest request wants a lock, and returns what to call when it has been granted or refused.
func (s *Session) Ask(key string, mode txn.Mode) (answered func(granted bool)) {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	if i, ok := s.locked[key]; ok && s.Locks[i].Mode >= mode {
		return func(bool) {}
	}
	i := len(s.Locks)
	s.Locks = append(s.Locks, Lock{Key: key, Mode: mode, Request: s.LastRequest, Asked: time.Now()})
	return func(granted bool) {
		s.update(func() {
			if granted {
				s.Locks[i].Granted, s.locked[key] = time.Now(), i
			} else {
				s.Locks = s.Locks[:i]
			}
		})
	}
}

// KeepLocks forgets all but the first so many locks. Only the session's own goroutine may call it.
func (s *Session) KeepLocks(count int) {
	if len(s.Locks) > count {
		s.update(func() {
			s.Locks = s.Locks[:count]
			maps.DeleteFunc(s.locked, func(_ string, i int) bool { return i >= count })
		})
	}
}

// Sessions returns a copy of the records of some databases, oldest first.
func (l *Log) Sessions(in func(database schema.ID) bool) (sessions []Session) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, s := range slices.AppendSeq(slices.Clone(l.closed.items), maps.Values(l.open)) {
		if in(s.Database) {
			sessions = append(sessions, *s)
			sessions[len(sessions)-1].Locks = slices.Clone(s.Locks)
		}
	}
	slices.SortFunc(sessions, func(a, b Session) int { return cmp.Compare(a.ID, b.ID) })
	return sessions
}

// RunningRequests returns a copy of the latest request that each session runs, by session.
func (l *Log) RunningRequests() map[int]Request {
	l.mu.Lock()
	defer l.mu.Unlock()
	latest := map[int]Request{}
	for _, r := range l.running {
		if r.ID > latest[r.Session].ID && !r.unlisted {
			latest[r.Session] = *r
		}
	}
	return latest
}

// KillSession ends an open session of some databases, and reports whether there was one.
func (l *Log) KillSession(id int, in func(database schema.ID) bool) bool {
	cause := sqlerr.New(sqlerr.AdminShutdown, "terminating connection due to administrator command")
	l.mu.Lock()
	s := l.open[id]
	if s == nil || !in(s.Database) || s.terminate == nil {
		l.mu.Unlock()
		return false
	}
	terminate := s.terminate
	s.Killed = true
	l.mu.Unlock()
	terminate(cause)
	return true
}

// KillRequests cancels the running or queued requests that pass a test, and reports whether there were any.
func (l *Log) KillRequests(test func(*Request) bool) (found bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, r := range l.running {
		if test(r) {
			r.cancel(context.Canceled)
			found = true
		}
	}
	return found
}
