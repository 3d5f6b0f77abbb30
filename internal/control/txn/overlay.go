package txn

import "mppd/internal/store/manifest"

// An overlay is a committed snapshot, and the view that the first so many of a transaction's changes make of it.
type overlay struct {
	base, view *manifest.Snapshot
	changes    int
}

func (t *Txn) overlay() overlay { return overlay{t.base, t.view, len(t.changes)} }

// viewOf returns what the transaction's changes make of base. It starts from an earlier overlay, which may be
// zero, unless applying them all again is less work. So a long transaction pays only for what is new.
func (t *Txn) viewOf(base *manifest.Snapshot, earlier overlay) *manifest.Snapshot {
	if len(t.changes) == 0 {
		return base
	}
	view := earlier.view
	if view != nil && earlier.base != base {
		view = nil
		if others, ok := t.store.ChangesBetween(earlier.base, base); ok && len(others) < earlier.changes {
			view = earlier.view.Rebase(t.footprint(), others, base)
		}
	}
	switch {
	case view == nil:
		return base.With(t.changes)
	case earlier.changes == len(t.changes):
		return view
	}
	return view.With(t.changes[earlier.changes:])
}

// footprint covers all the changes. It is made only when asked for, as most transactions end first.
func (t *Txn) footprint() manifest.Footprint {
	t.touched.Add(t.changes[t.inFootprint:])
	t.inFootprint = len(t.changes)
	return t.touched
}

// truncate forgets all but the first so many changes. The caller mends the view.
func (t *Txn) truncate(kept int) {
	t.store.Discard(t.changes[kept:])
	t.changes, t.inFootprint = t.changes[:kept], min(t.inFootprint, kept)
	if t.current.changes > kept {
		t.current = overlay{}
	}
}

// Current returns the latest commits with the transaction's changes, whether or not it may see them.
func (t *Txn) Current() *manifest.Snapshot {
	latest, earlier := t.store.Latest(), t.overlay()
	if t.KeepsSnapshot && t.current.view != nil {
		earlier = t.current
	}
	t.current = overlay{latest, t.viewOf(latest, earlier), len(t.changes)}
	return t.current.view
}
