package store

import (
	"errors"
	"slices"

	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
)

type commit struct {
	changes []manifest.Change
	check   func(after *manifest.Snapshot) error
	turn    chan struct{} // says that it is done, or first in the queue
	done    bool
	err     error
}

// Commit makes changes durable and visible, or else neither. Commits that wait together share one sync.
func (s *Store) Commit(changes []manifest.Change) error { return s.CommitIf(changes, nil) }

// CommitIf is Commit with a check, if not nil, of the snapshot that the changes would lead to.
// No other commit comes between. If the check fails, the changes are discarded.
func (s *Store) CommitIf(changes []manifest.Change, check func(after *manifest.Snapshot) error) error {
	logged, err := s.keepOutOfLog(changes)
	if err != nil {
		s.Discard(changes)
		return err
	}
	err = s.enqueue(&commit{changes: logged, check: check})
	if err == nil {
		s.OnCommit(s.Latest(), logged)
	}
	return err
}

// enqueue has the first commit in the queue write the log for all that are in it.
func (s *Store) enqueue(c *commit) error {
	c.turn = make(chan struct{}, 1)
	s.queueMu.Lock()
	s.queue = append(s.queue, c)
	waits := len(s.queue) > 1
	s.queueMu.Unlock()
	if waits {
		<-c.turn
	}
	if !c.done {
		s.lead()
	}
	return c.err
}

func (s *Store) lead() {
	s.logMu.Lock()
	defer s.logMu.Unlock()
	s.queueMu.Lock()
	group := s.queue
	s.queueMu.Unlock()
	defer func() {
		s.queueMu.Lock()
		defer s.queueMu.Unlock()
		s.queue = slices.Clone(s.queue[len(group):])
		for _, waiter := range slices.Concat(group[1:], s.queue[:min(len(s.queue), 1)]) {
			waiter.turn <- struct{}{}
		}
	}()
	s.commitGroup(group)
}

func (s *Store) commitGroup(group []*commit) {
	for _, member := range group {
		member.done, member.err = true, errAbandoned // in case of a panic
	}
	var accepted []*commit
	var all []manifest.Change
	for _, member := range group {
		if member.check != nil {
			if err := member.check(s.Latest().With(slices.Concat(all, member.changes))); err != nil {
				s.Discard(member.changes)
				member.err = err
				continue
			}
		}
		accepted, all = append(accepted, member), append(all, member.changes...)
	}
	if accepted == nil {
		return
	}
	err := s.publish(all)
	// A record that the log cannot take back may yet come to light, so its files stay until the next start.
	if err != nil && s.journal.clean() == nil {
		if len(accepted) > 1 { // one commit that is too large must not fail the others
			for _, member := range accepted {
				s.commitGroup([]*commit{member})
			}
			return
		}
		s.Discard(all)
	}
	for _, member := range accepted {
		member.err = err
	}
}

var errAbandoned = errors.New("the commit was abandoned")

func (s *Store) publish(changes []manifest.Change) error {
	next, delta := s.Latest().Apply(changes)
	if err := s.journal.append(changes); err != nil {
		return err
	}
	next.Sequence++
	s.history.add(next.Sequence, changes)
	s.latest.Store(next)
	s.cache.Drop(segmentsOf(delta.Dropped), next.Sequence)
	garbage := s.files.update(next.Sequence, delta)
	if garbage || s.journal.size() > s.checkpointAt.Load() {
		s.wakeUp()
	}
	return nil
}

func segmentsOf(uses []manifest.Use) (segments []*segment.Segment) {
	for _, use := range uses {
		segments = append(segments, use.Segment)
	}
	return segments
}
