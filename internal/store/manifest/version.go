package manifest

import (
	"sync/atomic"

	"mppd/internal/sql/schema"
)

var lastVersion atomic.Uint64

// Version is equal for two states of a table only if they have the same rows. A merge by the mover keeps it.
func (t *Table) Version() uint64 { return t.version }

// HasSameSegments reports whether two states of a table have the same rows under the same row IDs.
func (t *Table) HasSameSegments(other *Table) bool { return t.layout == other.layout }

// TableOf returns the data that changes make of an empty table.
func TableOf(id schema.ID, changes []Change) *Table { return EmptySnapshot().With(changes).Table(id) }
