package txn

// Mark is a moment in a transaction. The zero Mark is its start.
type Mark struct {
	overlay
	locks, hooks int
}

// Mark notes the present moment.
func (t *Txn) Mark() Mark {
	t.run.settled = len(t.changes)
	return Mark{t.overlay(), len(t.owner.held), len(t.hooks)}
}

// RollBackTo forgets the changes made since a mark, and gives up the locks first taken since.
func (t *Txn) RollBackTo(m Mark) {
	if len(t.changes) > m.changes {
		t.truncate(m.changes)
		t.view, t.run = t.viewOf(t.base, m.overlay), run{settled: m.changes}
	}
	t.runHooks(m.hooks, false)
	t.locks.releaseFrom(&t.owner, m.locks)
}

// Includes reports whether every change made before another mark of the transaction was made before m.
func (m Mark) Includes(other Mark) bool { return other.changes <= m.changes }
