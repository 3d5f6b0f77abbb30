package store

import (
	"slices"
	"sync"

	"mppd/internal/store/manifest"
)

// history is the changes of the latest commits, with which a long transaction catches up.
type history struct {
	mu      sync.Mutex
	commits [][]manifest.Change
	last    uint64 // the sequence of the last
	bytes   int
}

func (h *history) add(sequence uint64, changes []manifest.Change) {
	const mostBytes = 2 << 20
	h.mu.Lock()
	defer h.mu.Unlock()
	h.commits, h.last, h.bytes = append(h.commits, changes), sequence, h.bytes+heldBytes(changes)
	for h.bytes > mostBytes {
		h.bytes -= heldBytes(h.commits[0])
		h.commits[0], h.commits = nil, h.commits[1:]
	}
}

// heldBytes estimates the memory that some changes keep from being freed.
func heldBytes(changes []manifest.Change) (bytes int) {
	const perChange = 512
	for _, c := range changes {
		bytes += perChange + 8*len(c.Rows)
		if c.Segment != nil && c.Segment.IsInline() {
			bytes += c.Segment.Size
		}
	}
	return bytes
}

// ChangesBetween returns what was committed after one snapshot, up to another, if that is still known.
func (s *Store) ChangesBetween(from, to *manifest.Snapshot) (changes []manifest.Change, ok bool) {
	h := &s.history
	h.mu.Lock()
	defer h.mu.Unlock()
	before := h.last - uint64(len(h.commits))
	if from.Sequence < before || to.Sequence < from.Sequence || to.Sequence > h.last {
		return nil, false
	}
	return slices.Concat(h.commits[from.Sequence-before : to.Sequence-before]...), true
}
