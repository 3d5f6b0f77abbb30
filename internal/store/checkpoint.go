package store

// leastLog is the size below which a log is not worth a checkpoint.
const leastLog = 8 << 20

func (s *Store) checkpointIfDue() error {
	if s.LogSize() <= s.checkpointAt.Load() {
		return nil
	}
	return s.Checkpoint()
}

// LogSize returns the bytes of the log.
func (s *Store) LogSize() int64 {
	s.logMu.Lock()
	defer s.logMu.Unlock()
	return s.journal.size()
}

// Checkpoint writes one now. The next is due when the log has grown as large, so its cost per commit is constant.
func (s *Store) Checkpoint() error {
	s.checkpointMu.Lock()
	defer s.checkpointMu.Unlock()
	s.postponeCheckpoint() // in case this one fails
	return s.journal.checkpoint()
}

func (s *Store) postponeCheckpoint() {
	s.logMu.Lock()
	defer s.logMu.Unlock()
	s.checkpointAt.Store(s.journal.size() + leastLog)
}
