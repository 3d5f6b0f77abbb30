package txn

// A search follows the waits that lead from a new request, in time linear in their number.
// Requests for one lock in one mode wait for much the same owners, so it goes through those only once.
type search struct {
	origin   *Owner
	progress map[wait]*progress
}

type wait struct {
	lock *lock
	mode Mode
}

// progress is how many of a wait's blockers have been followed.
type progress struct {
	holders bool
	queued  int
}

// closesCycle reports whether a request, which is the last in its queue, waits for its own owner.
func closesCycle(r *request) bool {
	if len(r.owner.held) == 0 { // so nobody waits for it
		return false
	}
	s := &search{origin: r.owner, progress: map[wait]*progress{}}
	return s.follow(r)
}

func (s *search) follow(r *request) bool {
	l, done := r.lock, s.progress[wait{r.lock, r.mode}]
	if done == nil {
		done = &progress{}
		s.progress[wait{l, r.mode}] = done
	}
	if !done.holders {
		done.holders = r.owner != s.origin // who is left out here, but may block others
		for holder, mode := range l.holders {
			if holder != r.owner && mode.conflicts(r.mode) && s.reaches(holder) {
				return true
			}
		}
	}
	for r.had == 0 && l.queue[done.queued].arrival < r.arrival {
		ahead := l.queue[done.queued]
		done.queued++
		if ahead.mode.conflicts(r.mode) && s.reaches(ahead.owner) {
			return true
		}
	}
	return false
}

// reaches reports whether an owner is the origin or waits for it.
func (s *search) reaches(owner *Owner) bool {
	if owner == s.origin {
		return true
	}
	if owner.search == s || owner.waiting == nil {
		return false
	}
	owner.search = s
	return s.follow(owner.waiting)
}
