package txn

import (
	"mppd/internal/store"
	"mppd/internal/store/manifest"
)

// repin pins the snapshot for the next statement, and reports whether it is a new one.
func (t *Txn) repin() bool {
	switch {
	case t.pin != nil && (t.KeepsSnapshot || !t.narrowed && t.base == t.store.Latest()):
	case t.KeepsSnapshot && t.ReadOnly:
		t.pin = t.store.Pin(nil)
		t.pin.Narrow(t.Reach(t.pin.Snapshot))
	case t.KeepsSnapshot:
		t.pin = t.store.PinAndClaim(t.Reach)
	default:
		if t.pin != nil {
			t.pin.Release()
		}
		t.pin, t.narrowed = t.store.Pin(nil), false
	}
	return t.pin.Snapshot != t.base
}

// ReadsOnly says that no rows outside a scope will be read before the next Refresh. The files of other tables may then go.
func (t *Txn) ReadsOnly(scope store.Scope) {
	if !t.KeepsSnapshot {
		t.pin.Narrow(scope)
		t.narrowed = true
	}
}

// Idle says that no rows will be read before the next Refresh.
func (t *Txn) Idle() {
	if !t.KeepsSnapshot && t.pin != nil {
		t.pin.Release()
		t.narrowed = true
	}
}

// Retake replaces a kept snapshot, in a transaction that has no changes, by a new one of other tables.
func (t *Txn) Retake(reach func(*manifest.Snapshot) store.Scope) {
	t.pin.Release()
	t.pin, t.Reach = nil, reach
	t.Refresh()
}
